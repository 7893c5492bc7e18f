"""Describe this interpreter as JSON. Any Python 3 can run it, so that an old one can be named."""

import glob
import importlib.util
import json
import os
import sys
import sysconfig

# Where the C library looks for data, no matter where Python is installed.
SYSTEM_DATA = ["/usr/share/zoneinfo", "/usr/lib/zoneinfo", "/etc/zoneinfo", "/usr/lib/locale"]
LIBRARY_HOMES = ("/lib", "/usr/lib", "/usr/local/lib", "/nix/store/", "/gnu/store/")

libraries = []
if os.path.exists("/proc/self/maps"):
    with open("/proc/self/maps") as maps:
        files = [line.split(None, 5)[-1].strip() for line in maps]
    libraries = sorted({file for file in files if ".so" in os.path.basename(file)})

readable = sys.path + SYSTEM_DATA + (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep)
# Extension modules load their libraries from where the interpreter found its own.
folders = {os.path.dirname(file) for file in libraries}
folders.add(sysconfig.get_config_var("LIBDIR") or "")
folders.update(os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
own_libraries = os.path.join(os.path.realpath(sys.base_prefix), "lib")
for folder in (os.path.realpath(folder) for folder in folders if os.path.isabs(folder)):
    if folder.startswith(LIBRARY_HOMES) or folder == own_libraries:
        readable.append(folder)
    else:
        # A user's folder may hold private files too, so only its libraries are readable.
        for pattern in ("lib*.so", "lib*.so.[0-9]*"):
            readable.extend(glob.glob(os.path.join(glob.escape(folder), pattern)))

description = {
    "implementation": sys.implementation.name,
    "version": sys.version_info[:3],
    "build": sys.version,
    "libraries": libraries,
    "library": os.path.dirname(os.__file__),
    "readable": sorted({os.path.realpath(path) for path in readable if os.path.isabs(path)}),
    "has_ctypes": importlib.util.find_spec("_ctypes") is not None,
}
print(json.dumps(description))
