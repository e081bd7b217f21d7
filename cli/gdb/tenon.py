"""Sets gdb up for the programs that Tenon builds. Load it with gdb's command `source`."""

import runpy
from pathlib import Path

# An import would change gdb's module path, and write a cache beside these files.
for _part in ("tenon_sources.py", "tenon_libcxx.py"):
    runpy.run_path(str(Path(__file__).with_name(_part)))["register"]()
