"""Where the bundle starts."""

import io
import sys

from misslens.cli.main import main

# On Windows, a program without a console has no standard streams.
sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
sys.exit(main())
