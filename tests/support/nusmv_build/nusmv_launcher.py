"""nusmv_launcher.c for machines with no compiler. Usage: nusmv_launcher.py LIBRARY [NuSMV's arguments]"""

import ctypes
import os
import sys


def main(library, *arguments):
    nusmv = ctypes.CDLL(library)
    hooks = [ctypes.cast(hook, ctypes.c_void_p) for hook in (nusmv.AddonsCore_Init, nusmv.AddonsCore_Quit)]
    words = [b"NuSMV", *map(os.fsencode, arguments)]
    status = ctypes.c_int(0)
    nusmv.NuSMVCore_init_data()
    nusmv.NuSMVCore_init((ctypes.c_void_p * 2)(*hooks), 1)
    nusmv.NuSMVCore_init_cmd_options()
    nusmv.NuSMVCore_main(len(words), (ctypes.c_char_p * (len(words) + 1))(*words, None), ctypes.byref(status))
    ctypes.CDLL(None).fflush(None)
    return status.value


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
