# The stages that tools/test --full adds.

# Compiles as a careful user would.
strictly() {
  "$@" -std=c++20 -Iinclude -Wall -Wextra -Wpedantic -Wconversion -Werror -isystem /usr/include/rdkit \
    $(pkg-config --cflags eigen3 ompi-cxx | sed 's/-I/-isystem /g') -DOMPI_SKIP_MPICXX
}
export -f strictly

stage_headers() {
  (cd include && find atl -name '*.hpp' | sort) >"$scratch/headers"
  xargs -P "$CMAKE_BUILD_PARALLEL_LEVEL" -n 1 bash -c 'strictly c++ -fsyntax-only -include "$0" -x c++ /dev/null' <"$scratch/headers"

  grep -vE 'ext/(mpi|rdkit|smiles)' "$scratch/headers" | sed 's/.*/#include <&>/' | tee "$scratch/one.cpp" >"$scratch/two.cpp"
  echo 'int main() {}' >>"$scratch/two.cpp"
  strictly c++ "$scratch"/{one,two}.cpp -o "$scratch/linked"

  if strictly c++ -M examples/quickstart.cpp | grep -E 'mlp|gaussian_process'; then
    echo "A program that uses only forests includes the headers above."
    return 1
  fi
}

stage_strict() {
  tools/packages full
  for compiler in g++ clang++-19; do
    strictly $compiler -fsyntax-only -include atl/atl.hpp examples/{guide,controller,own_learner}.cpp
  done
}

# The examples of the last release build and run against today's headers.
stage_released() {
  git archive e65bc0b examples | tar -x -C "$scratch"
  for name in quickstart guide analyses controller cost_aware eigen_matrix own_{acquisition,batch,learner,uncertainty,update}; do
    strictly c++ -O1 "$scratch/examples/$name.cpp" -o "$scratch/$name"
    (cd "$scratch" && quietly "./$name")
  done
  for name in benchmark_policy mpi shim2022 virtual_screen; do strictly c++ -fsyntax-only "$scratch/examples/$name.cpp"; done
}

stage_subdirectory() { consume -DATL_FROM=subdirectory -DATL_LOCATION="$root"; }

stage_git() { consume -DATL_FROM=git -DATL_LOCATION="file://$root" -DATL_TAG="$(git rev-parse HEAD)"; }

# Uses the library and runs a campaign from the installation under $1.
use_installed() (
  consume -DCMAKE_PREFIX_PATH="$1"
  cd "$(mktemp -d -p "$scratch")"
  "$1/bin/atl" new screen
  plate=$("$1/bin/atl" suggest screen --batch 8)
  awk -F, -v OFS=, 'NR > 1 { $(NF - 2) = 9 * NR } 1' "$plate" >filled.csv
  mv filled.csv "$plate"
  "$1/bin/atl" suggest screen --batch 8
  "$1/bin/atl" status screen --json | grep -E '"results": *8,'
)

stage_packages() {
  tools/packages package
  quietly cmake --preset package
  cmake --build --preset package
  quietly cmake --install build/package --prefix "$scratch/installed"
  use_installed "$scratch/installed"

  quietly cpack --config build/package/CPackConfig.cmake -B "$scratch/cpack"
  mkdir "$scratch/tarball"
  tar -xf "$scratch"/cpack/*.tar.gz -C "$scratch/tarball" --strip-components=1
  use_installed "$scratch/tarball"
  dpkg-deb --field "$scratch"/cpack/*.deb Depends | grep librdkit
  dpkg-deb --extract "$scratch"/cpack/*.deb "$scratch/deb"
  use_installed "$scratch/deb/usr"
}

stage_doxygen() {
  tools/packages full
  mkdir -p build
  doxygen docs/Doxyfile
}

# The studies of the public data repeat the same code thousands of times, so the sanitizers go without them.
sanitize() {
  tools/packages full
  unset ATL_DATA_DIR
  build_and_test "$1"
}

stage_address() { sanitize address; }

stage_thread() { sanitize thread; }

stage_fuzz() {
  tools/packages full
  quietly cmake --preset address
  for parser in csv settings xlsx; do
    cmake --build build/address --target "fuzz-$parser"
    mkdir "$scratch/$parser"
    quietly "build/address/bin/fuzz-$parser" -max_total_time=10 -artifact_prefix=build/address/ \
      "$scratch/$parser" tests/cli/fuzz/seeds tests/cli/format-1
    tail -n 1 "$scratch/log"
  done
}
