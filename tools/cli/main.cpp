#include "cli/command.hpp"
#include "cli/system.hpp"
#include "common/credentials.hpp"
#include "common/failure.hpp"
#include "common/text.hpp"

#include <CLI/CLI.hpp>

#include <memory>

namespace ows::tools {
namespace {

constexpr const char *first_steps = R"(To begin:
  owstream generate terrain -o hills.ows --cells 64x64
  owstream replay hills.ows walk.csv --fit --device hdd

"owstream COMMAND --help" lists a command's options. Sizes take units (64MiB), and times too (250ms).
Exit status: 0; 1 for a failed check or damaged data; 2 for wrong usage or input that cannot be read.)";

// Shows an option as its names and its value, without the parser's own marks.
class HelpFormatter final : public CLI::Formatter {
public:
    HelpFormatter() {
        column_width(30);
        label("SUBCOMMAND", "COMMAND");
        label("Positionals", "Arguments");
    }

    std::string make_option_opts(const CLI::Option *option) const override {
        return option->get_type_name().empty() ? "" : " " + option->get_type_name();
    }
};

CLI::Option *add_parameter(CLI::App &app, const Parameter &parameter) {
    if (parameter.use == Parameter::flag)
        return app.add_flag(parameter.names)
            ->description(parameter.help)
            ->group(parameter.group)
            ->disable_flag_override();
    const bool needed = parameter.use == Parameter::required || parameter.use == Parameter::one_or_more;
    CLI::Option *option = app.add_option(parameter.names)->description(parameter.help)->type_name(parameter.value);
    option->required(needed)->group(parameter.group);
    if (parameter.use == Parameter::one_or_more) return option->expected(1, -1)->allow_extra_args()->take_all();
    return parameter.use == Parameter::repeated ? option->take_all() : option->take_last();
}

std::vector<Command> all_commands() {
    const Command save{"save",
                       "Look into a save, mend it, trim it, copy it, or export it",
                       {},
                       "  owstream save info game.save\n"
                       "  owstream save compact game.save",
                       nullptr,
                       {save_info_command(), save_verify_command(), save_repair_command(), save_copy_command(),
                        save_compact_command(), save_revert_command(), save_restore_command(), save_export_command()}};
    return {generate_command(), pack_command(), diff_command(), info_command(),   verify_command(), cat_command(),
            dump_command(),     save,           path_command(), replay_command(), tune_command(),   report_command()};
}

void add_command(CLI::App &parent, const Command &command, std::vector<std::pair<CLI::App *, const Command *>> &added) {
    CLI::App *parser = parent.add_subcommand(command.name, command.summary)->group("Commands");
    parser->footer("Examples:\n" + command.examples);
    for (const Parameter &parameter : command.parameters) add_parameter(*parser, parameter);
    added.emplace_back(parser, &command);
}

// Returns the words that name the command, each with a space after it. The parser's own message for a wrong one would
// not list the right ones.
std::string check_command_words(const std::vector<std::string> &words, const std::vector<Command> &commands) {
    std::string chosen;
    const std::vector<Command> *choices = &commands;
    for (size_t at = 1; at < words.size() && !choices->empty() && !words[at].starts_with('-'); ++at) {
        const auto found = std::ranges::find(*choices, words[at], &Command::name);
        if (found == choices->end()) {
            std::vector<std::string> names;
            std::ranges::transform(*choices, std::back_inserter(names), &Command::name);
            refuse("{} is not a {}command. Choose from: {}.", excerpt(words[at]), chosen, listed(names, names.size()));
        }
        chosen += found->name + " ";
        choices = &found->commands;
    }
    return chosen;
}

int parse_and_run(const std::vector<std::string> &words, Console &console) {
    const std::vector<Command> commands = all_commands();
    CLI::App app("Packs worlds for streaming, and replays recorded paths through them.", "owstream");
    app.allow_windows_style_options(false); // It would take the path /maps for an option.
    app.formatter(std::make_shared<HelpFormatter>());
    app.set_help_flag("-h,--help", "Show this help");
    app.set_version_flag("--version", std::string("owstream ") + ows_version(), "Show the version");
    app.footer(first_steps)->require_subcommand(0, 1);
    std::vector<std::pair<CLI::App *, const Command *>> parsers;
    for (const Command &command : commands) {
        add_command(app, command, parsers);
        CLI::App &group = *parsers.back().first;
        for (const Command &inner : command.commands) add_command(group, inner, parsers);
    }
    const std::string chosen = check_command_words(words, commands);

    try {
        // The parser takes them last first, and without the program's name.
        app.parse(std::vector<std::string>(words.rbegin(), words.rend() - (words.empty() ? 0 : 1)));
    } catch (const CLI::Success &request) {
        return app.exit(request);
    } catch (const CLI::ParseError &error) {
        refuse("{}. See \"owstream {}--help\".", hide_headers(error.what(), words), chosen);
    }
    for (const auto &[parser, command] : parsers) {
        if (!*parser || command->run == nullptr) continue;
        Arguments arguments;
        for (const Parameter &parameter : command->parameters)
            arguments.set(parameter.key(), parser->get_option(parameter.key())->results());
        return command->run(arguments, console);
    }
    console.error("No command was given.\n\n" + std::string(trim(app.help())));
    return exit_unusable;
}

int run_program(const std::vector<std::string> &words) {
    Console console;
    try {
        const int status = parse_and_run(words, console);
        console.flush();
        return status;
    } catch (const Stopped &stopped) {
        console.clear_progress();
        stopped.exit();
    } catch (const Failure &failure) {
        console.error(hide_urls(failure.what(), words));
        return failure.status();
    } catch (const std::bad_alloc &) {
        console.error("There is not enough memory.");
    } catch (const std::exception &error) {
        console.error(hide_urls(error.what(), words));
    }
    return exit_unusable;
}

} // namespace
} // namespace ows::tools

int main(int argc, char **argv) { return ows::tools::run_program(ows::tools::program_arguments(argc, argv)); }
