"""The `wallwatch` command, except that on a busy machine a clip slows down instead of dropping frames."""

import math
from functools import partialmethod

from wallwatch_device.cli import main
from wallwatch_device.cli.process import save_cpu

if __name__ == "__main__":
    save_cpu()
    from wallwatch_device.media.cameras.file import FileCamera

    FileCamera.__init__ = partialmethod(FileCamera.__init__, patience_s=math.inf)
    main()
