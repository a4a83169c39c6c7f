#!/usr/bin/env bash
# Usage: check_binary.sh LIBRARY HEADER
# The library must export the header's functions and nothing else, and load with no CUDA installed.
set -euo pipefail
library=$1
header=$2

declared=$(grep -oE '\brdl_[a-z_]+\(' "$header" | tr -d '(' | sort -u)
exported=$(nm --dynamic --defined-only "$library" | awk '$2 != "A" { sub(/@.*/, "", $3); print $3 }' | sort)
if ! diff <(echo "$declared") <(echo "$exported"); then
  echo "The header's functions (<) and the library's symbols (>) differ."
  exit 1
fi

dynamic_section=$(readelf --dynamic "$library")
if grep -E 'NEEDED.*lib(cu|nv)' <<<"$dynamic_section"; then
  echo "The library needs part of CUDA in order to load."
  exit 1
fi
