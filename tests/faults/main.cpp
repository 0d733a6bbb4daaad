// Runs each story once for each N, failing the Nth call of each kind.
//
//     faults [--sample COUNT] [--seed SEED] [STORY [KIND [MODE [N]]]]
//
// A name may be "all". With a sample, each story, kind and mode gets that many values of N, evenly spread.

#include "faults/stories.hpp"
#include "support/temp_dir.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <vector>

namespace ows::faults {
namespace {

struct Story {
    const char *name;
    std::uint64_t (*run)(const Plan &);
    bool sweeps_malloc = true; // SQLite is asked the same in every game.
};
constexpr std::array stories{
    Story{"pack", pack_a_file},
    Story{"slices", pack_slices},
    Story{"base", pack_over_a_base},
    Story{"diff", make_an_update},
    Story{"inspect", inspect},
    Story{"trim", trim_a_save},
    Story{"plain", walk_plain_chunks},
    Story{"deltas", walk_deltas},
    Story{"callbacks", play_called_back},
    Story{"polling", play_polled, false},
    Story{"threads", play_on_threads, false},
    Story{"live", change_live},
    Story{"server", serve_a_client, false},
#ifdef OWS_HAS_HTTP
    Story{"url", stream_from_url},
#endif
};
constexpr std::array kind_names{"allocator", "heap", "malloc", "reader", "disk", "thread"};
constexpr std::array mode_names{"once", "spell", "forever"};
constexpr unsigned hang_s = 120;

// Shared between processes, so that a crash costs one run and not the sweep.
struct Progress {
    std::atomic<std::size_t> next = 0;
    std::atomic<std::uint64_t> complaints = 0, hits = 0;
};
Progress *progress = nullptr;
const char *story_name = "fixtures";

std::ptrdiff_t open_files() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), std::filesystem::directory_iterator());
}

void run_once(const Story &story, const Plan &plan) {
    const std::int64_t blocks = live_blocks();
    const std::ptrdiff_t files = open_files();
    alarm(hang_s);
    story.run(plan);
    progress->hits += has_failed() ? 1 : 0;
    // The threads of an abandoned world end a moment after it.
    for (int waits = 0; live_blocks() != blocks && waits < 2000; ++waits) usleep(1000);
    if (const std::int64_t lost = live_blocks() - blocks; lost != 0) complain(std::to_string(lost) + " blocks leaked");
    if (open_files() != files) complain("a file was left open");
}

void run_all(const Story &story, const std::vector<Plan> &plans) {
    for (progress->next = 0; progress->next < plans.size();) {
        std::fflush(stdout);
        if (const pid_t child = fork(); child > 0) {
            int status = 0;
            waitpid(child, &status, 0);
            if (status == 0) continue;
            arm(plans[std::min(progress->next++, plans.size() - 1)]);
            disarm();
            complain(WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM ? "it hung" : "it crashed");
            continue;
        }
        for (; progress->next < plans.size(); ++progress->next) run_once(story, plans[progress->next]);
        std::exit(0); // Not _exit, so that a leak checker has its say.
    }
}

struct Choice {
    std::uint64_t sample = 0, seed = 1;
    std::vector<std::string> names;

    [[nodiscard]] bool has(std::size_t place, const std::string &name) const {
        return place >= names.size() || names[place] == "all" || names[place] == name;
    }
};

std::uint64_t sweep(const Story &story, Kind kind, const Choice &choice, std::mt19937_64 &random) {
    const std::uint64_t calls = story.run({kind, Mode::once, 0});
    std::vector<Plan> plans;
    for (const Mode mode : {Mode::once, Mode::spell, Mode::forever}) {
        const std::uint64_t count = choice.sample != 0 ? std::min(choice.sample, calls) : calls;
        for (std::uint64_t i = 0; i < count && choice.has(2, mode_names[static_cast<std::size_t>(mode)]); ++i) {
            const std::uint64_t first = i * calls / count;
            const std::uint64_t nth = 1 + first + (random() % (((i + 1) * calls / count) - first));
            if (choice.has(3, std::to_string(nth))) plans.push_back({kind, mode, nth});
        }
    }
    if (plans.empty()) return 0;
    progress->hits = 0;
    run_all(story, plans);
    std::printf("%-9s %-9s %5lu calls, %5zu runs, %5lu with a failure\n", story.name,
                kind_names[static_cast<std::size_t>(kind)], calls, plans.size(), progress->hits.load());
    if (progress->hits == 0) complain("nothing failed");
    return plans.size();
}

} // namespace

void complain(const std::string &text) {
    const Running running(Running::test);
    ++progress->complaints;
    std::printf("FAILED %s %s %s %lu: %s\n", story_name, kind_names[static_cast<std::size_t>(plan().kind)],
                mode_names[static_cast<std::size_t>(plan().mode)], plan().nth, text.c_str());
    std::fflush(stdout);
}

void judge(const char *call, ows_status status, const ows_error &error) {
    const std::string_view name = call;
    const std::string_view message = error.message;
    if (status >= OWS_OK || (status == OWS_ERROR_TIMEOUT && name == "ows_observer_wait")) return;
    if (status == OWS_ERROR_CANCELLED && name.starts_with("ows_scope")) return;
    const bool of_memory = plan().kind != Kind::reader && plan().kind != Kind::disk;
    // A load or a fetch that can be retried is unavailable, whatever the cause.
    const bool is_cause =
        status == (of_memory ? OWS_ERROR_NO_MEMORY : OWS_ERROR_UNAVAILABLE) ||
        (status == OWS_ERROR_UNAVAILABLE && (name == "an event" || message.starts_with("Cannot fetch")));
    const bool is_consequence =
        status == OWS_ERROR_NOT_LOADED || (status == OWS_ERROR_STATE && message.find("on_marked") != message.npos) ||
        (status == OWS_ERROR_ABSENT &&
         (message.find("not resident") != message.npos || message.find("not active") != message.npos));
    // To verify, a part that cannot be read is as good as damaged, and it gives the cause.
    const bool is_verdict =
        name == "ows_world_verify" && status == OWS_ERROR_CORRUPT && message.find("Cannot ") != message.npos;
    if (is_excused() && (is_cause || is_consequence || is_verdict) && error.status == status && !message.empty())
        return;
    complain(std::string(name) + " gave \"" + ows_status_text(status) + "\": " + error.message);
}

} // namespace ows::faults

int main(int count, char **arguments) {
    using namespace ows::faults;
    Choice choice;
    for (int i = 1; i < count; ++i) {
        const std::string word = arguments[i];
        if ((word == "--sample" || word == "--seed") && i + 1 < count) {
            (word == "--sample" ? choice.sample : choice.seed) = std::stoull(arguments[++i]);
        } else {
            choice.names.push_back(word);
        }
    }
    progress =
        new (mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Progress;
    install();
    const ows::test::TempDir folder;
    std::filesystem::current_path(folder.path());
    write_fixtures();
    std::mt19937_64 random(choice.seed);
    std::uint64_t runs = 0;
    for (const Story &story : stories) {
        story_name = story.name;
        for (std::size_t kind = 0; kind < kind_names.size() && choice.has(0, story.name); ++kind) {
            if (static_cast<Kind>(kind) == Kind::malloc && !story.sweeps_malloc) continue;
            if (choice.has(1, kind_names[kind])) runs += sweep(story, static_cast<Kind>(kind), choice, random);
        }
    }
    std::printf("%lu runs, %lu broken promises\n", runs, progress->complaints.load());
    return runs > 0 && progress->complaints == 0 ? 0 : 1;
}
