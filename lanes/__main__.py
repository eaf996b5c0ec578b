import sys

from lanes.cli.commands import main

sys.exit(main())
