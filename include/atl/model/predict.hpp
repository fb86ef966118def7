#pragma once

#include <atl/model/concepts.hpp>

#include <vector>

namespace atl {

/// Owns the arrays behind an `estimates`, for use block after block.
class estimate_buffer {
 public:
  /// Room for `rows` reactions, with the parts asked for.
  estimates resize(std::size_t rows, bool with_sd, bool with_uncertainty = false) {
    mean_.resize(rows);
    sd_.resize(with_sd || with_uncertainty ? rows : 0);
    uncertainty_.resize(with_uncertainty ? rows : 0);
    return {mean_, sd_, uncertainty_};
  }

  /// Room for `rows` reactions, with the parts that `wanted` has.
  estimates resize_like(std::size_t rows, const estimates& wanted) {
    return resize(rows, !wanted.sd.empty(), !wanted.uncertainty.empty());
  }

 private:
  std::vector<double> mean_, sd_, uncertainty_;
};

/// What `fitted` predicts for `rows`, which need not be candidates of `where`.
template <model M>
std::vector<prediction> predict(const M& fitted, const space& where, reaction_span rows,
                                const execution& how = {}) {
  where.check(rows);
  const execution run = how.for_work(static_cast<double>(rows.size()) * cost_of(fitted, true));
  const auto predictor = prepare(fitted, {.space = where, .rows = rows.size(), .run = run});
  std::vector<prediction> predictions(rows.size());
  const std::size_t blocks = (rows.size() + block_rows - 1) / block_rows;
  std::vector<estimate_buffer> buffers(run.workers(blocks));
  parallel_for("predictions", blocks, run, [&](std::size_t index, std::size_t worker) {
    const reaction_span block = rows.slice(index * block_rows, block_rows);
    const estimates out = buffers[worker].resize(block.size(), true, true);
    predictor(block, out);
    for (std::size_t row = 0; row < block.size(); ++row) {
      predictions[index * block_rows + row] = {out.mean[row], out.sd[row], out.uncertainty[row]};
    }
  });
  return predictions;
}

}  // namespace atl
