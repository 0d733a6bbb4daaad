// The lists of observers and of cells against windows drawn cell by cell, and the reasons that name who wants what.

#include "inspected.hpp"
#include "support/temp_dir.hpp"

#include <random>

using namespace ows::test;

namespace {

constexpr Id first_key{INT32_MIN, INT32_MIN, INT32_MIN}, last_key{INT32_MAX, INT32_MAX, INT32_MAX, 255, 65535, 15};

std::map<Id, ows_cell_entry> list_cells(const Host &host, std::uint32_t flags, ows_observer observer = 0,
                                        const Id &min = first_key, const Id &max = last_key) {
    const ows_cell_query query{sizeof query, flags, min.key(), max.key(), observer};
    std::uint32_t count = 0;
    REQUIRE(ows_cell_list(host.world, &query, nullptr, 0, &count, nullptr) == OWS_OK);
    std::vector<ows_cell_entry> entries(count);
    REQUIRE(ows_cell_list(host.world, &query, entries.data(), count, &count, nullptr) == OWS_OK);
    std::map<Id, ows_cell_entry> cells;
    for (const ows_cell_entry &entry : entries) cells[Id::of(entry.key)] = entry;
    REQUIRE(cells.size() == count);
    return cells;
}

Ids ids_of(const std::map<Id, ows_cell_entry> &cells) {
    Ids ids;
    for (const auto &cell : cells) ids.insert(cell.first);
    return ids;
}

// Three observers wander over a flat layer and one in 3D, whose source is slow and has gaps.
class Crowd {
public:
    struct Member {
        std::string name;
        double radius, required;
        Point at{};
        ows_observer handle = 0;
    };

    Crowd() {
        host.no_hysteresis();
        host.holds = true;
        host.content = [](const Id &id) {
            return is_absent(id) ? std::nullopt : std::optional(bytes_for(id, size_of(id)));
        };
        host.open_source(cell_sizes[0]);
        host.add_source("caves", cell_sizes[1]);
        for (Member &member : members) {
            ows_observer_desc desc = Host::observer(member.at, member.radius, OWS_SHAPE_SPHERE);
            desc.required_radius = member.required;
            desc.name = member.name.c_str();
            member.handle = host.add(desc);
        }
    }

    void wander() {
        std::uniform_real_distribution<double> step(-9, 9);
        for (Member &member : members) {
            for (double &along : member.at) along += step(random_);
            host.move(member.handle, member.at);
        }
    }
    void answer_some() {
        while (!host.held.empty() && random_() % 30 != 0) host.answer(random_() % host.held.size());
    }

    static bool is_absent(const Id &id) { return (id.x + (2 * id.y) + id.z) % 5 == 0; }
    static std::size_t size_of(const Id &id) { return 10 + (static_cast<unsigned>(id.x * 7 + id.y) % 80); }
    static Ids window(const Member &member, bool is_required) {
        const double radius = is_required ? member.required : member.radius;
        Ids cells;
        for (int layer = 0; radius >= 0 && layer < 2; ++layer)
            cells.merge(brute_window(member.at, radius, cell_sizes[layer], false, layer));
        return cells;
    }
    // Only the library knows whether it has heard of an absence yet.
    [[nodiscard]] Ids missing_of(Ids cells) const {
        std::erase_if(cells, [this](const Id &id) {
            return host.shown.contains(id) || (is_absent(id) && host.info(id).state == OWS_CHUNK_ABSENT);
        });
        return cells;
    }

    Host host;
    std::array<Member, 3> members{{{"camera", 33, 14}, {"", 21, 21}, {"flâneur", 18, OWS_NONE}}};

private:
    static constexpr std::array<Point, 2> cell_sizes{{{10, 10, 0}, {16, 16, 16}}};
    std::mt19937 random_{11};
};

void check_entry(const Crowd &crowd, const Crowd::Member &member, const ows_observer_entry &entry) {
    const Ids wanted = Crowd::window(member, false), required = Crowd::window(member, true);
    std::uint64_t chunks = 0, bytes = 0;
    for (const Id &id : wanted) {
        chunks += crowd.host.shown.count(id);
        bytes += crowd.host.shown.count(id) * Crowd::size_of(id);
    }
    CHECK(entry.name == member.name);
    CHECK(crowd.host.info(member.handle).name == member.name);
    CHECK(std::to_array(entry.position) == member.at);
    CHECK(entry.wanted_cells == wanted.size());
    CHECK(entry.required_cells == required.size());
    CHECK(entry.missing_wanted_cells == crowd.missing_of(wanted).size());
    CHECK(entry.missing_cells == crowd.missing_of(required).size());
    CHECK((entry.readiness == OWS_READINESS_READY) == crowd.missing_of(required).empty());
    CHECK(std::pair(entry.usable_chunks, entry.usable_bytes) == std::pair(chunks, bytes));
}

void check_observer_list(const Crowd &crowd) {
    std::array<ows_observer_entry, 4> entries{};
    std::uint32_t count = 0;
    REQUIRE(ows_observer_list(crowd.host.world, entries.data(), 4, &count, nullptr) == OWS_OK);
    REQUIRE(count == 3);
    for (const Crowd::Member &member : crowd.members) {
        const auto *entry =
            std::ranges::find(entries.data(), &entries[3], member.handle, &ows_observer_entry::observer);
        REQUIRE(entry != &entries[3]);
        check_entry(crowd, member, *entry);
    }
}

void check_cell_lists(const Crowd &crowd, bool is_required) {
    const std::uint32_t flags = is_required ? OWS_CELLS_REQUIRED : 0;
    Ids all;
    for (const Crowd::Member &member : crowd.members) {
        Ids cells = Crowd::window(member, is_required);
        CHECK(ids_of(list_cells(crowd.host, flags, member.handle)) == cells);
        CHECK(ids_of(list_cells(crowd.host, flags | OWS_CELLS_MISSING, member.handle)) == crowd.missing_of(cells));
        all.merge(cells);
    }
    CHECK(ids_of(list_cells(crowd.host, flags | OWS_CELLS_MISSING)) == crowd.missing_of(all));
    const std::map<Id, ows_cell_entry> listed = list_cells(crowd.host, flags);
    Ids boxed;
    for (const auto &[id, entry] : listed) {
        CHECK(entry.state == crowd.host.info(id).state);
        const bool is_cached = entry.state == OWS_CHUNK_CACHED;
        if (is_cached || crowd.host.shown.contains(id)) CHECK(entry.size == Crowd::size_of(id));
        CHECK((all.erase(id) == 1) !=
              (is_cached || (entry.state == OWS_CHUNK_LOADING && crowd.host.info(id).wanted_by == 0)));
        if (id.layer == 1 && id.x >= -1 && id.x <= 2 && id.y <= 0 && id.z >= 0) boxed.insert(id);
    }
    CHECK(all.empty());
    CHECK(ids_of(list_cells(crowd.host, flags, 0, {-1, INT32_MIN, 0, 1}, {2, 0, INT32_MAX, 1})) == boxed);
    const auto is_cached = [](const auto &cell) { return cell.second.state == OWS_CHUNK_CACHED; };
    if (!is_required) CHECK(std::ranges::count_if(listed, is_cached) == crowd.host.stats().cached_chunks);
}

std::string reason_of(const Host &host, const Id &id) { return host.info(id).reason; }

} // namespace

TEST_CASE("the lists of observers and of cells are those of the windows, with each flag, while loads are under way") {
    Crowd crowd;
    for (int frame = 0; frame < 40; ++frame) {
        crowd.wander();
        // An observer's own lists are for where it is now, before any update.
        check_observer_list(crowd);
        crowd.host.frame();
        crowd.answer_some();
        crowd.host.frame();
        check_observer_list(crowd);
        check_cell_lists(crowd, false);
        check_cell_lists(crowd, true);
    }
    CHECK(crowd.host.stats().evictions > 100);
}

TEST_CASE("a list writes no more than there is room for, and leaves out an observer that has been removed") {
    Host host;
    host.open_source();
    const ows_observer gone = add_named(host, "gone", {}, 1);
    for (const char *name : {"a", "b"}) add_named(host, name, {5, 5, 0}, 10);
    host.settle();
    host.remove(gone);
    std::array<ows_observer_entry, 2> observers{};
    std::uint32_t count = 0;
    REQUIRE(ows_observer_list(host.world, observers.data(), 1, &count, nullptr) == OWS_OK);
    CHECK(
        (count == 2 && observers[0].observer != gone && observers[0].usable_chunks == 9 && observers[1].observer == 0));
    CHECK(ows_observer_list(host.world, nullptr, 0, &count, nullptr) == OWS_OK);
    CHECK(ows_observer_list(host.world, nullptr, 1, &count, nullptr) == OWS_ERROR_ARGUMENT);
    CHECK(ows_observer_list(host.world, observers.data(), 1, nullptr, nullptr) == OWS_ERROR_ARGUMENT);

    std::array<ows_cell_entry, 3> cells{};
    ows_cell_query query{sizeof query, 0, first_key.key(), last_key.key(), 0};
    REQUIRE(ows_cell_list(host.world, &query, cells.data(), 2, &count, nullptr) == OWS_OK);
    CHECK((count == 9 && cells[1].state == OWS_CHUNK_RESIDENT && cells[2].state == 0));
    query.observer = gone;
    CHECK(ows_cell_list(host.world, &query, nullptr, 0, &count, nullptr) == OWS_ERROR_STALE_HANDLE);
    query = {sizeof query, 4, {}, {}, 0};
    CHECK(ows_cell_list(host.world, &query, nullptr, 0, &count, nullptr) == OWS_ERROR_ARGUMENT);
    query = {sizeof query, 0, Id{1}.key(), {}, 0};
    CHECK(ows_cell_list(host.world, &query, nullptr, 0, &count, nullptr) == OWS_ERROR_ARGUMENT);
}

TEST_CASE("a chunk's reason names a few of those who want it, and counts the rest") {
    Host host;
    host.open_source();
    const ows_observer camera = add_named(host, "camera", {5, 5, 0}, 20, 1);
    const ows_observer nameless = add_named(host, nullptr, {25, 5, 0}, 1);
    const std::string number = "#" + std::to_string(nameless & 0xFFFFFFU);
    host.settle();
    CHECK(reason_of(host, {0, 0}) == "It is in a window. It is required by \"camera\".");
    CHECK(reason_of(host, {2, 0}) ==
          "It is in a window. It is required by " + number + ". It is wanted by \"camera\".");
    CHECK(reason_of(host, {9, 9}) == "It is in no observer's window.");

    add_named(host, "dog", {5, 5, 0}, 1);
    host.settle();
    CHECK(mentions(reason_of(host, {0, 0}), "required by \"camera\" and \"dog\"."));
    for (int count = 0; count < 13; ++count) add_named(host, "crow", {5, 5, 0}, 1);
    host.settle();
    CHECK(mentions(reason_of(host, {0, 0}), "required by \"camera\", \"dog\", \"crow\" and 12 more."));
    CHECK(host.info(Id{0, 0}).required_by == 15);

    ows_observer_desc renamed = Host::observer({15, 5, 0}, 20);
    renamed.name = "drone";
    REQUIRE(ows_observer_set(host.world, camera, &renamed, nullptr) == OWS_OK);
    host.settle();
    CHECK(mentions(reason_of(host, {-2, 0}), "just outside the window of \"drone\"."));
    host.remove(nameless);
    CHECK(mentions(reason_of(host, {2, 0}), number));
    host.settle();
    CHECK(reason_of(host, {2, 0}) == "It is in a window. It is required by \"drone\".");
}

TEST_CASE("a reason names the asset that is waited for, and an asset's tells what needs it") {
    const TempDir dir;
    Packer packer(dir.path("w.ows"));
    packer.layer("trees", {10, 10, 0}).asset("bark", "b").asset("oak", "o", {"bark"}).asset("music", "m");
    packer.asset("font", "f", {}, OWS_PACK_ASSET_RESIDENT).asset("mip", "m");
    packer.chunk({0, 0}, "wood", {"oak", "font"}).chunk({50, 0}, "grove", {"oak"}).finish();
    Host host;
    host.no_hysteresis();
    host.open(dir.path("w.ows"));
    ask_for_uploads(host, OWS_ASSET_LAYER);
    const auto of_asset = [&](const char *name) { return reason_of(host, asset_called(host, name)); };
    std::uint64_t music = 0, mip = 0;
    REQUIRE(ows_asset_acquire(host.world, "music", &music, nullptr) == OWS_OK);
    REQUIRE(ows_asset_request(host.world, "mip", 0, &mip, nullptr) == OWS_OK);
    const ows_observer camera = add_named(host, "camera", {5, 5, 0}, 1);
    host.settle();
    finish_upload(host, asset_called(host, "font"));
    CHECK(reason_of(host, {0, 0}) ==
          "It waits for the assets that it needs. It is required by \"camera\". The next is asset \"oak\".");
    CHECK(mentions(of_asset("oak"),
                   "The next is asset \"bark\". One that needs it is chunk (0, 0, 0) of layer \"trees\"."));
    CHECK(mentions(of_asset("bark"), "One that needs it is asset \"oak\"."));
    CHECK(mentions(of_asset("font"), "Its pack keeps it resident. One that needs it is chunk (0, 0, 0)"));
    CHECK(of_asset("music").ends_with("The game has acquired it."));
    CHECK(of_asset("mip").ends_with("The game has requested it."));
    const std::map<Id, ows_cell_entry> awaited = list_cells(host, OWS_CELLS_REQUIRED, camera);
    CHECK(ids_of(awaited) == Ids{{0, 0}, asset_called(host, "font")});
    CHECK(ids_of(list_cells(host, OWS_CELLS_REQUIRED | OWS_CELLS_MISSING, camera)) == Ids{{0, 0}});

    for (const char *name : {"bark", "oak"}) {
        finish_upload(host, asset_called(host, name));
        host.settle();
    }
    const ows_observer visitor = host.add({505, 5, 0}, 1);
    host.settle();
    CHECK(mentions(of_asset("oak"), "chunk (50, 0, 0)"));
    host.remove(visitor);
    host.settle();
    CHECK(mentions(of_asset("oak"), "chunk (0, 0, 0)"));
    host.remove(camera);
    for (const std::uint64_t handle : {music, mip}) REQUIRE(ows_handle_release(host.world, handle, nullptr) == OWS_OK);
    host.settle();
    CHECK(of_asset("font").ends_with("Its pack keeps it resident."));
    for (const char *name : {"oak", "bark", "music", "mip"})
        CHECK(of_asset(name).ends_with("while the budget has room."));
}
