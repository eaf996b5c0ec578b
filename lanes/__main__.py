import sys

from lanes.commands import main

sys.exit(main())
