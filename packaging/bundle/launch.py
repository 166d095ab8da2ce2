"""The bundle's entry point."""

import sys

from misslens.cli.main import main

sys.exit(main())
