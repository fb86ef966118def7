#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>
#include <limits>
#include <memory>

#include "campaign/settings.hpp"
#include "commands/analysis.hpp"
#include "commands/commands.hpp"
#include "commands/terminal.hpp"
#include "table/limits.hpp"
#include "table/number.hpp"
#include "table/text.hpp"

namespace atl::cli {
namespace {

/// Adds an option whose text `parse` turns into the value of `target`, or into nothing if it is not `what`.
template <class Target, class Parse>
CLI::Option* add_parsed(CLI::App& command, const std::string& name, Target& target, Parse parse,
                        const std::string& what, const std::string& help) {
  const auto store = [&target, parse, name, what](const std::string& text) {
    const auto value = parse(text);
    if (!value) refuse("{} must be {}, not {}", name, what, in_quotes(text));
    target = *value;  // NOLINT(bugprone-optional-value-conversion): only some targets are optional
  };
  return command.add_option_function<std::string>(name, store, help);
}

/// CLI11 would read 010 as octal and -1 as a huge number.
template <class Target, class Whole>
CLI::Option* add_whole(CLI::App& command, const std::string& name, Target& target, std::size_t least,
                       Whole most, const std::string& help) {
  const auto parse = [least, most](const std::string& text) {
    Whole value = 0;
    const bool valid =
        is_digits(text) && std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{};
    return valid && value >= least && value <= most ? std::optional(value) : std::nullopt;
  };
  return add_parsed(command, name, target, parse, fmt::format("a whole number from {} to {}", least, most),
                    help)
      ->type_name("N");
}

template <class Target>
CLI::Option* add_real(CLI::App& command, const std::string& name, Target& target, const std::string& help) {
  const auto parse = [](const std::string& text) {
    const auto found = text.find(',') == std::string::npos ? parse_number(text) : std::nullopt;
    return found ? std::optional(found->value) : std::nullopt;
  };
  return add_parsed(command, name, target, parse, "a number such as 0.5", help)->type_name("VALUE");
}

CLI::Option* add_path(CLI::App& command, const std::string& name, std::filesystem::path& target,
                      const std::string& help) {
  const auto parse = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
  };
  return add_parsed(command, name, target, parse, "a path", help)->type_name("PATH");
}

void add_threads(CLI::App& command, unsigned& threads) {
  add_whole(command, "--threads", threads, 0, 1024U, "The most threads to use (default: one per core)");
}

void add_replay_options(CLI::App& command, replay_options& options) {
  auto& screen = options.screen;
  add_path(command, "SCREEN", screen.file, "A finished screen: CSV or xlsx, one reaction a row")->required();
  command.add_option("--outcome", screen.outcome, "The column of results")->required()->type_name("COLUMN");
  command.add_option("--factors", screen.factors, "The columns that make a reaction (default: all others)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A,B,..");
  add_path(command, "--reagents", screen.reagents, "The folder of reagent tables (default: the screen's)");
  add_parsed(command, "--features", screen.features, feature_kind_named, "descriptors, smiles or one-hot",
             "descriptors (default), smiles or one-hot")
      ->type_name("KIND");
  add_parsed(command, "--fingerprint", screen.fingerprint, fingerprint_kind_named, "morgan or atom-pair",
             "morgan (default) or atom-pair")
      ->type_name("KIND");
  command.add_option("--sheet", screen.sheet, "The sheet of a workbook")->type_name("NAME");
  const auto define = [&screen](const std::vector<std::string>& pairs) {
    for (const auto& pair : pairs) {
      const auto sign = pair.rfind('=');
      if (sign == pair.npos)
        refuse("--read-as must be a word and its meaning, such as n.d.=0, not {}", in_quotes(pair));
      define_word(screen.read_as, pair.substr(0, sign), pair.substr(sign + 1), "--read-as");
    }
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--read-as", define,
          "What a word among the outcomes means: a number, lost or skip; may be repeated")
      ->allow_extra_args(false)
      ->type_name("WORD=MEANING");
  command.add_flag("--minimize", screen.minimize, "Lower outcomes are better");
  command.add_flag("--classes", screen.classes, "The outcomes are classes, even if they are numbers");
  add_whole(command, "--seed", options.seed, 0, std::numeric_limits<std::uint64_t>::max(),
            "The same seed gives the same result (default: 0)");
  add_threads(command, options.threads);
}

void add_strategies(CLI::App& command, std::vector<std::string>& strategies) {
  command
      .add_option("--strategy", strategies, "NAME or NAME:ACQUISITION; repeat it to compare (default: auto)")
      ->allow_extra_args(false)
      ->type_name("S");
}

void add_backtest(CLI::App& app) {
  auto& command =
      *app.add_subcommand("backtest", "Replay a finished screen to see what a strategy would find");
  const auto given = std::make_shared<backtest_arguments>();
  const auto sources = std::make_shared<std::vector<std::string>>();
  add_replay_options(command, given->replay);
  command.add_option("--source", *sources, "An earlier screen to learn from; may be repeated")
      ->allow_extra_args(false)
      ->type_name("FILE");
  add_parsed(command, "--goal", given->aim, goal_named, "hits, best or map", "hits (default), best or map")
      ->type_name("GOAL");
  add_real(command, "--hit", given->hit, "The outcome that makes a hit (default: that of the best 5%)");
  add_strategies(command, given->strategies);
  add_real(command, "--beta", given->beta, "The weight of the uncertainty in ucb (default: 0.5)");
  add_whole(command, "--initial", given->initial, 0, limits::rows,
            "Random rows in round 0 (default: one batch, or 0 with a source)");
  add_whole(command, "--batch", given->batch, 1, limits::rows, "Rows in each later round (default: 24)");
  add_whole(command, "--rounds", given->rounds, 0, limits::rounds, "Rounds after round 0 (default: 7)");
  add_whole(command, "--repeats", given->repeats, 1, limits::repeats,
            "Replays to average over (default: 20)");
  command.add_option("--rows", given->rows, "Factors with one level to each row of a plate")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A,B,..");
  command.add_option("--columns", given->columns, "Factors with one level to each column of a plate")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A,B,..");
  command.add_flag("--forecast", given->forecasts, "Add what atl status would have expected of each round");
  add_path(command, "--trace", given->trace, "Write the rows picked to this CSV file");
  add_path(command, "--report", given->report, "Write the learning curves to this HTML file");
  command.callback([given, sources] {
    given->replay.screen.sources.assign(sources->begin(), sources->end());
    run_backtest(*given);
  });
}

void add_validate(CLI::App& app) {
  auto& command = *app.add_subcommand("validate", "Cross-validate a strategy's model on a finished screen");
  const auto given = std::make_shared<validate_arguments>();
  add_replay_options(command, given->replay);
  add_strategies(command, given->strategies);
  auto* const folds =
      add_whole(command, "--folds", given->folds, 2, most_folds, "The number of folds (default: 10)");
  command.add_option("--leave-out", given->leave_out, "Hold out each level of this factor in turn")
      ->type_name("FACTOR")
      ->excludes(folds);
  command.add_flag("--controls", given->controls, "Repeat with shuffled outcomes and each kind of features");
  command.callback([given] { run_validate(*given); });
}

void add_transfer(CLI::App& app) {
  auto& command = *app.add_subcommand("transfer", "Show how well each part of a screen predicts the others");
  const auto given = std::make_shared<replay_options>();
  add_replay_options(command, *given);
  command.add_option("--by", given->screen.group_by, "The column that divides the screen into groups")
      ->required()
      ->type_name("COLUMN");
  command.callback([given] { run_transfer(*given); });
}

void add_new(CLI::App& app) {
  auto& command = *app.add_subcommand("new", "Start a campaign from a commented example");
  const auto folder = std::make_shared<std::filesystem::path>();
  add_path(command, "DIR", *folder, "The folder to create")->required();
  command.callback([folder] { run_new(*folder); });
}

std::shared_ptr<folder_options> add_folder_options(CLI::App& command) {
  auto options = std::make_shared<folder_options>();
  add_path(command, "DIR", options->folder, "The campaign's folder")->required();
  add_threads(command, options->threads);
  return options;
}

void add_suggest(CLI::App& app) {
  auto& command = *app.add_subcommand("suggest", "Write the campaign's next plate and print its path");
  const auto options = add_folder_options(command);
  const auto batch = std::make_shared<std::optional<std::size_t>>();
  const auto confirm = std::make_shared<std::size_t>();
  add_whole(command, "--batch", *batch, 1, limits::wells,
            "The number of wells, controls and repeats included");
  add_whole(command, "--confirm", *confirm, 1, limits::wells, "Repeat the best N reactions so far");
  command.callback([options, batch, confirm] {
    if (!*batch && *confirm == 0) refuse("--batch is required, unless --confirm is given; see --help");
    run_suggest(*options, *batch, *confirm);
  });
}

void add_predict(CLI::App& app) {
  auto& command = *app.add_subcommand("predict", "Print the predicted outcome of every candidate");
  const auto options = add_folder_options(command);
  const auto top = std::make_shared<std::optional<std::size_t>>();
  add_whole(command, "--top", *top, 1, limits::listed_predictions, "Only the best N that have not been run");
  command.callback([options, top] { run_predict(*options, *top); });
}

void add_status(CLI::App& app) {
  auto& command = *app.add_subcommand("status", "Show the campaign's progress, and whether to go on");
  const auto options = add_folder_options(command);
  const auto* const json = command.add_flag("--json")->description("Print JSON");
  command.callback([options, json] { run_status(*options, json->count() > 0); });
}

void add_report(CLI::App& app) {
  auto& command = *app.add_subcommand("report", "Write the campaign's report.html and print its path");
  const auto options = add_folder_options(command);
  command.callback([options] { run_report(*options); });
}

void run(int argc, char** argv) {
  CLI::App app("Picks the next experiments in a reaction screen.", "atl");
  app.set_version_flag("--version", "atl " ATL_VERSION);
  app.require_subcommand(0, 1);
  add_new(app);
  add_suggest(app);
  add_predict(app);
  add_status(app);
  add_report(app);
  add_backtest(app);
  add_validate(app);
  add_transfer(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return;
  } catch (const CLI::ParseError& error) {
    refuse("{}; see --help", error.what());
  }
  if (app.get_subcommands().empty()) refuse("name a command\n\n{}", app.help());
}

}  // namespace
}  // namespace atl::cli

int main(int argc, char** argv) {
  constexpr int failed = 1, bad_input = 2;
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit is then a write error, like a full disk.
  try {
    atl::cli::run(argc, argv);
    return 0;
  } catch (const atl::input_error& error) {
    atl::cli::say(std::string("atl: ") + error.what());
    return bad_input;
  } catch (const std::bad_alloc&) {
    atl::cli::say("atl: out of memory");
    return failed;
  } catch (const std::exception& error) {
    atl::cli::say(std::string("atl: ") + error.what());
    return failed;
  }
}
