#pragma once

namespace atl {

/// What a campaign is for.
enum class goal {
  hits,  ///< As many good reactions as possible.
  best,  ///< The single best reaction.
  map    ///< Accurate predictions everywhere.
};

}  // namespace atl
