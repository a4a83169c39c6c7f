#!/usr/bin/env bash
# Usage: check_symbols.sh ARCHIVE LEVEL
# A function that the linker may share must belong to this level alone; see levels.hpp.
set -euo pipefail
archive=$1
level=$2

shared=$(nm --defined-only --demangle "$archive" | awk '$2 == "W"')
if grep -vE "^$|cpu::$level::|__clang_call_terminate" <<<"$shared"; then
  echo "Code for another processor could end up calling these, compiled for $level."
  exit 1
fi
