"""Runs the examples in one docstring. Its arguments are a folder, a module in it and an entry."""

import doctest
import functools
import importlib
import sys

folder, name, entry = sys.argv[1:]
sys.path.insert(0, folder)
module = importlib.import_module(name)
docstring = functools.reduce(getattr, entry.split("."), module).__doc__ or ""
test = doctest.DocTestParser().get_doctest(docstring, dict(vars(module)), entry, module.__file__, 0)
sys.exit(doctest.DocTestRunner(verbose=False).run(test).failed > 0)
