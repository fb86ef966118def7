#include "screen/column_roles.hpp"

#include <algorithm>
#include <initializer_list>

#include "table/text.hpp"

namespace atl::cli {
namespace {

using word_list = std::initializer_list<std::string_view>;

bool is_among(std::string_view word, word_list words) {
  return std::ranges::find(words, word) != words.end();
}

bool has_word(std::string_view heading, word_list words) {
  return std::ranges::any_of(words_of(heading),
                             [&](const std::string& word) { return is_among(word, words); });
}

}  // namespace

bool is_notes_heading(std::string_view heading) {
  return is_among(fold_heading(heading), {"note", "notes", "comment", "comments", "remark", "remarks"});
}

bool is_index_heading(std::string_view heading) {
  return has_word(heading, {"id", "idx", "nr", "unnamed"}) ||
         is_among(fold_heading(heading), {"#", "no", "no.", "nr", "nr.", "number", "index", "idx", "row",
                                          "rowno", "rownumber", "entry"});
}

bool may_be_index_heading(std::string_view heading) {
  return heading.find('#') != heading.npos ||
         has_word(heading, {"no", "num", "number", "index", "row", "entry", "code", "key", "label"});
}

bool is_inventory_heading(std::string_view heading) {
  for (const std::string_view currency : {"$", "€", "£", "¥"})
    if (heading.find(currency) != heading.npos) return true;
  // "cat" alone may be the catalyst.
  if (has_word(heading, {"cat", "art", "article", "product", "order", "batch"}) &&
      may_be_index_heading(heading))
    return true;
  return has_word(heading, {"price", "cost",    "usd",     "eur",       "gbp",   "cas",   "cid",
                            "lot",   "barcode", "catalog", "catalogue", "sku",   "stock", "quantity",
                            "qty",   "amount",  "purity",  "location",  "shelf", "expiry"});
}

bool is_weight_heading(std::string_view heading) {
  return has_word(heading, {"mw", "fw", "molwt", "weight", "mass"});
}

bool is_smiles_heading(std::string_view heading) { return fold(heading).find("smiles") != std::string::npos; }

bool is_outcome_heading(std::string_view heading, std::string_view outcome) {
  const auto words = words_of(heading), own = words_of(outcome);
  return has_word(heading, {"yield", "conversion", "ee", "selectivity"}) ||
         (outcome.size() > 1 && !std::ranges::search(words, own).empty());
}

}  // namespace atl::cli
