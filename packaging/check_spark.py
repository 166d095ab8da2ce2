"""Set up MissLens with Spark, about 1 GB more, and test it on Spark in local mode. Arguments go to pytest."""

import os
import shutil
import sys

import debian_packages
from environment import ROOT, prepare, run

JAVA_PACKAGE = "default-jre-headless"


def main() -> None:
    has_java = shutil.which("java") or os.environ.get("JAVA_HOME")
    if not has_java and not debian_packages.provide(JAVA_PACKAGE):
        sys.exit("Spark needs Java 17 or 21. Install it, and run this again.")
    prepare("test", "spark")
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    sys.exit(run("pytest", "-q", "tests/spark", *sys.argv[1:], cwd=ROOT))


if __name__ == "__main__":
    main()
