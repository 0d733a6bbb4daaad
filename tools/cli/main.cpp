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

int parse_and_run(const std::vector<std::string> &words, Console &console) {
    const std::vector<Command> commands{generate_command(), pack_command(),   info_command(),
                                        verify_command(),   cat_command(),    dump_command(),
                                        path_command(),     replay_command(), tune_command()};
    CLI::App app("Packs worlds for streaming, and replays recorded paths through them.", "owstream");
    app.allow_windows_style_options(false); // It would take the path /maps for an option.
    app.formatter(std::make_shared<HelpFormatter>());
    app.set_help_flag("-h,--help", "Show this help");
    app.set_version_flag("--version", std::string("owstream ") + ows_version(), "Show the version");
    app.footer(first_steps)->require_subcommand(0, 1);
    std::vector<std::string> names;
    for (const Command &command : commands) {
        CLI::App *parser = app.add_subcommand(command.name, command.summary)->group("Commands");
        parser->footer("Examples:\n" + command.examples);
        for (const Parameter &parameter : command.parameters) add_parameter(*parser, parameter);
        names.push_back(command.name);
    }
    if (words.size() > 1 && !words[1].starts_with('-') &&
        std::find(names.begin(), names.end(), words[1]) == names.end())
        refuse("{} is not a command. Choose from: {}.", excerpt(words[1]), listed(names, names.size()));

    try {
        // The parser takes them last first, and without the program's name.
        app.parse(std::vector<std::string>(words.rbegin(), words.rend() - (words.empty() ? 0 : 1)));
    } catch (const CLI::Success &request) {
        return app.exit(request);
    } catch (const CLI::ParseError &error) {
        const auto chosen = app.get_subcommands();
        refuse("{}. See \"owstream {}--help\".", hide_headers(error.what(), words),
               chosen.empty() ? "" : chosen[0]->get_name() + " ");
    }
    for (const Command &command : commands) {
        const CLI::App *parser = app.get_subcommand(command.name);
        if (!*parser) continue;
        Arguments arguments;
        for (const Parameter &parameter : command.parameters)
            arguments.set(parameter.key(), parser->get_option(parameter.key())->results());
        return command.run(arguments, console);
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
