#pragma once

#include <atl/space/space.hpp>

#include <string>
#include <vector>

namespace atl {

/// The kind and number of a factor's features.
struct factor_shape {
  encoding kind = encoding::one_hot;  ///< As the factor's.
  std::size_t width = 0;              ///< As the factor's.

  bool operator==(const factor_shape&) const = default;  ///< Exact equality.
};

/// The shape of each factor. A model keeps it, so that it can refuse other features than it was fitted on.
inline std::vector<factor_shape> shape_of(const space& where) {
  std::vector<factor_shape> shape;
  shape.reserve(where.width());
  for (const factor& each : where.factors()) shape.push_back({each.kind(), each.width()});
  return shape;
}

/// Throws unless `where` has the shape `fitted`, a list of anything with a `kind` and a `width`. An empty
/// list fits every space: models that atl 0.1.0 saved have no shape.
template <class Shapes>
void check_shape(const Shapes& fitted, const space& where) {
  if (fitted.empty()) return;
  if (fitted.size() != where.width()) {
    throw input_error("the model was fitted on " + std::to_string(fitted.size()) +
                      " factors, but is asked about " + std::to_string(where.width()));
  }
  const auto features = [](encoding kind, std::size_t count) {
    if (kind == encoding::one_hot) return std::string("no features");
    return std::to_string(count) + (kind == encoding::descriptors ? " columns" : " bits");
  };
  for (std::size_t f = 0; f < fitted.size(); ++f) {
    if (fitted[f].kind == where[f].kind() && fitted[f].width == where[f].width()) continue;
    throw input_error("factor '" + where[f].name() + "' has " + features(where[f].kind(), where[f].width()) +
                      ", but the model was fitted on " + features(fitted[f].kind, fitted[f].width));
  }
}

}  // namespace atl
