# Fuzzes the command's parsers under the address and undefined-behaviour sanitizers.
full+=(fuzz)

stage_fuzz() {
  tools/packages full
  quietly cmake -S . -B build/fuzz -G Ninja -DATL_FUZZ=ON -DCMAKE_CXX_COMPILER=clang++-19 \
    -DCMAKE_CXX_FLAGS="-O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"
  cmake --build build/fuzz --target fuzz-csv fuzz-settings fuzz-xlsx
  local parser
  for parser in csv settings xlsx; do
    mkdir -p build/fuzz/corpus/$parser
    quietly build/fuzz/bin/fuzz-$parser -max_total_time="${ATL_FUZZ_SECONDS:-60}" -timeout=10 \
      -artifact_prefix=build/fuzz/ build/fuzz/corpus/$parser tests/cli/format-1 tests/cli/fuzz/seeds
    echo "$parser: $(tail -n 1 "$scratch/log")"
  done
}
