#!/bin/sh
# Remakes the demo's synthetic branch recording, and the program that it was stepped from. Needs
# x86-64 and ptrace. The recording names the program /sieve and the program names its source
# /sieve.c, so open it with --symfs on this folder.
set -eu
cd "$(dirname "$0")"
here=$(pwd -P)
cc -O1 -gdwarf-4 -Wl,--build-id,-z,noseparate-code -fdebug-prefix-map="$here"= -o sieve "$here/sieve.c"
cd ../../tests
python3 -B -m stepper branches "$here/synthetic.data" "$here/sieve" --period 307 --recorded-path /sieve
