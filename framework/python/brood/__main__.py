import sys

from brood._command import main

sys.exit(main())
