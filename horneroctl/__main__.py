import sys

from horneroctl.main import main

sys.exit(main())
