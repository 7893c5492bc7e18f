"""Describe this interpreter as JSON. Any Python 3 can run it, so that an old one can be named."""

import importlib.util
import json
import os
import sys
import sysconfig

readable = list(sys.path)
readable.append(sysconfig.get_config_var("LIBDIR") or "")
readable.extend((sysconfig.get_config_var("TZPATH") or "").split(os.pathsep))
if os.path.exists("/proc/self/maps"):
    # Extension modules load their libraries from where the interpreter found its own.
    with open("/proc/self/maps") as maps:
        files = [line.split(None, 5)[-1].strip() for line in maps]
    readable.extend(os.path.dirname(file) for file in files if ".so" in os.path.basename(file))

description = {
    "implementation": sys.implementation.name,
    "version": sys.version_info[:3],
    "build": sys.version,
    "executable": os.path.realpath(sys.executable),
    "library": os.path.dirname(os.__file__),
    "readable": sorted({os.path.realpath(path) for path in readable if os.path.isabs(path)}),
    "has_ctypes": importlib.util.find_spec("_ctypes") is not None,
}
print(json.dumps(description))
