# The stages of tools/test that CI runs.

# Runs a command and shows its output only if it fails.
quietly() {
  "$@" >"$scratch/log" 2>&1 || { cat "$scratch/log"; return 1; }
}

stage_format() {
  find bench cli examples include tests -name '*.[ch]pp' -print0 |
    xargs -0 "$(command -v clang-format-19 || echo clang-format)" --dry-run -Werror
}

# Debian 12 has no ruff, so the Python linters come from conda-forge unless they are on the PATH.
stage_python() {
  [[ -d bench/peers ]] || return 0
  local linters=$root/build/python-linters conda
  PATH=$PATH:$linters/bin
  if ! command -v ruff >/dev/null || ! command -v mypy >/dev/null; then
    if ! conda=$(command -v micromamba || command -v conda); then
      echo "Skipped: linting bench/peers needs ruff and mypy, or micromamba or conda to install them."
      [[ -z ${CI:-} ]]
      return
    fi
    quietly "$conda" create -y -p "$linters" --override-channels -c conda-forge python=3.12 ruff=0.16 mypy=1.20 numpy
    PATH=$linters/bin:$PATH
  fi
  ruff check bench/peers
  ruff format --check bench/peers
  mypy --config-file bench/peers/pyproject.toml bench/peers
}

# Each C++ block in the docs must stand, apart from its indentation, in a file that is compiled and run.
stage_excerpts() {
  awk '
    { line = $0; sub(/^ +/, "", line) }
    FILENAME ~ /pp$/ { code = code "\n" line; next }
    /^```cpp/ { start = FNR; block = "\n"; next }
    start && /^```/ {
      if (!index(code "\n", block)) { print FILENAME ":" start ": this code is in no example"; status = 1 }
      start = 0
    }
    start { block = block line "\n" }
    END { exit status }' $(find examples -name '*.[ch]pp') $(find . -name build -prune -o -name '*.md' -print)
}

# A file may include only what stands in its own layer or in one to the left; docs/architecture.md has the same list.
stage_layers() {
  check_layers include/atl '<atl/' detail error random execution space outcome model learner uncertainty acquisition \
    update search batch plate strategy ledger review campaign ready study any ext atl
  check_layers cli '"' table screen engines campaign report commands main
}

check_layers() {
  (cd "$1" && grep -rHn "^#include $2" --include='*pp' .) | awk -v opening="$2" -v layers="${*:3}" '
    function layer_of(path) { sub(/[\/.].*/, "", path); return path }
    BEGIN { for (i = split(layers, names, " "); i > 0; --i) rank[names[i]] = i }
    {
      from = layer_of(substr($0, 3))
      to = layer_of(substr($0, index($0, opening) + length(opening)))
      if (!(from in rank) || !(to in rank) || rank[to] > rank[from]) { print from " may not include " to ": " $0; status = 1 }
    }
    END { exit status }'
}

stage_tidy() {
  quietly cmake --preset check -DATL_TIDY=ON
  cmake --build build/check --target tidy -- -k 0
}

build_and_test() {
  quietly cmake --preset "$1"
  cmake --build "build/$1" -- -k 0
  ctest --test-dir "build/$1" --output-on-failure --no-tests=error --timeout 600
}

stage_suite() { build_and_test check; }

# Builds and runs a user's project outside the checkout, with these CMake options.
consume() {
  local project
  project=$(mktemp -d -p "$scratch")
  cp --parents tests/consumer/CMakeLists.txt examples/quickstart.cpp "$project"
  quietly cmake -S "$project/tests/consumer" -B "$project/build" -G Ninja "$@"
  quietly cmake --build "$project/build"
  "$project/build/quickstart" | grep -x 'Best: XPhos, .*'
}

stage_consumer() {
  quietly cmake -S . -B "$scratch/library" -DATL_BUILD_{CLI,EXAMPLES,TESTS,BENCHMARKS}=OFF
  quietly cmake --install "$scratch/library" --prefix "$scratch/prefix"
  consume -DCMAKE_PREFIX_PATH="$scratch/prefix"

  # A project to which atl is optional must still configure where Eigen is missing.
  mkdir "$scratch/optional"
  printf '%s\n' 'cmake_minimum_required(VERSION 3.25)' 'project(optional CXX)' 'find_package(atl QUIET)' \
    'message(STATUS "found: ${atl_FOUND}")' >"$scratch/optional/CMakeLists.txt"
  cmake -S "$scratch/optional" -B "$scratch/optional/build" -DCMAKE_PREFIX_PATH="$scratch/prefix" \
    -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON | grep -xE -e '-- found: (0|FALSE)'
}
