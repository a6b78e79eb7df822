"""python-poetry/tomlkit 8e32f9cb7fcfbc45e893c34e0e9a590a26675fd6"""

import ctypes
import sys

sys.path.insert(0, ".")
import tomlkit

number = tomlkit.parse("ratio = 0.5")["ratio"]
answer = ctypes.pythonapi.PySequence_Check(ctypes.py_object(number))
assert answer == 0, f"PySequence_Check gives {answer} for a float"
