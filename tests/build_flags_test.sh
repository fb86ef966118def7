#!/usr/bin/env bash
# Flags that would break a program in silence stop its build. The arguments are the compiler and its flags.
set -euo pipefail
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT
echo '#include <atl/error.hpp>' | tee one.cpp >two.cpp
echo 'int main() {}' >>two.cpp

fails_with() { if output=$("${@:2}" 2>&1); then return 1; else grep -q -e "$1" <<<"$output"; fi; }

fails_with -fno-finite-math-only "$@" -ffast-math -c one.cpp
"$@" -ffast-math -fno-finite-math-only -c one.cpp
[[ $(uname -m) == x86_64 ]] || exit 0
for flags in -O0 "-O2 -flto"; do
  "$@" $flags -mavx2 -c one.cpp
  "$@" $flags -mavx2 one.o two.cpp
  fails_with atl_needs_the_same_march_flag "$@" $flags one.o two.cpp
done
