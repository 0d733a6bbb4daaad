#include "save/postgres/database_store.hpp"

#include "save/postgres/chunk_rows.hpp"
#include "save/postgres/database_snapshot.hpp"
#include "save/postgres/tables.hpp"

namespace ows::save::postgres {
namespace {

// As many as a world's loads use at once.
constexpr std::size_t most_idle_sessions = 2;
constexpr double seconds_between_measures = 10;
// If the database takes longer, the leases are left to run out.
constexpr double leaving_patience_s = 2;

} // namespace

// ---- Any store.

void DatabaseStore::learn_names(const SavedNames &names) {
    const std::scoped_lock lock(mutex_);
    if (keys_.learn(names)) shared_keys_.reset();
}

std::shared_ptr<const RowKeys> DatabaseStore::keys() const {
    const std::scoped_lock lock(mutex_);
    if (shared_keys_ == nullptr) shared_keys_ = std::make_shared<const RowKeys>(keys_);
    return shared_keys_;
}

void DatabaseStore::take_layers(const RowKeys &regridded) {
    const std::scoped_lock lock(mutex_);
    keys_.learn(regridded.names());
    for (std::size_t layer = 0; layer < regridded.names().layers.size(); ++layer)
        keys_.replace_layer(layer, regridded.names().layers[layer]);
    shared_keys_.reset();
}

std::unique_ptr<DatabaseReader> DatabaseStore::read_database() const {
    return std::make_unique<DatabaseReader>(freeze(), keys(), shown_);
}

std::unique_ptr<Snapshot> DatabaseStore::begin_snapshot(const std::string &path, OnDamage on_damage) {
    return std::make_unique<DatabaseSnapshot>(read_database(), shown_, path, std::move(on_damage));
}

std::unique_ptr<Store> DatabaseStore::scratch_copy(const OnProgress &on_progress) {
    const std::unique_ptr<Reader> source = read();
    std::unique_ptr<Store> copy = open_scratch_store(shown_, source->outline().world_name);
    Transfer transfer(copy.get(), source->names());
    transfer.take_from(*source, shown_, [this](const Damage &damage) {
        if (damage.kind == OWS_DAMAGED_OTHER) throw damage_error(shown_, damage.cause);
    });
    transfer.keep_damage();
    transfer.take_all(source->summary().things(), on_progress);
    transfer.commit(source->outline().next_id);
    return copy;
}

void DatabaseStore::verify(const OnDamage &on_damage, const OnProgress &on_progress) {
    const std::unique_ptr<Reader> source = read();
    Transfer nowhere(static_cast<Store *>(nullptr), source->names());
    nowhere.take_from(*source, shown_, on_damage);
    nowhere.take_all(source->summary().things(), on_progress);
}

// Callers take turns with this.
std::uint64_t DatabaseStore::disk_bytes() const {
    if (!measure_due_.passed()) return disk_bytes_;
    measure_due_ = platform::Deadline(seconds_between_measures);
    const std::shared_ptr<FrozenSession> session = freeze();
    const std::scoped_lock in_turn(session->turn);
    return disk_bytes_ = size_of_tables(session->connection);
}

// libpq's buffers grow to the largest batch that has passed them.
std::size_t DatabaseStore::memory_bytes() const noexcept { return 2 * most_batch_bytes; }

// ---- One that is played.

PlayedStore::PlayedStore(std::unique_ptr<Membership> member, Connection writer, RowKeys keys)
    : DatabaseStore(member->shown(), std::move(keys)), member_(std::move(member)), writer_(*member_, std::move(writer)),
      registered_{this->keys()->names().layers.size(), this->keys()->names().spaces.size()} {
    idle_->all.reserve(most_idle_sessions);
    if (const std::optional<Sharing> &sharing = member_->sharing())
        leases_ = std::make_unique<LeaseKeeper>(*member_, sharing->lease_s, [this] { return this->keys(); });
}

PlayedStore::~PlayedStore() {
    try {
        std::optional<Connection> fresh;
        Connection *connection = writer_.sound_connection();
        if (connection == nullptr) connection = &fresh.emplace(member_->connect("leaves"));
        connection->set_patience(leaving_patience_s);
        member_->leave(*connection);
    } catch (...) { // NOLINT(bugprone-empty-catch): a lease runs out by itself, and a lock ends with its session.
    }
}

std::unique_ptr<Writer> PlayedStore::write() {
    return std::make_unique<FrameWriter>(*member_, writer_, *keys(), registered_,
                                         [this](const RowKeys &regridded) { take_layers(regridded); });
}

std::unique_ptr<Writer> PlayedStore::write_anew(const Vec3 &zone_size) {
    auto writer = std::make_unique<FrameWriter>(*member_, writer_, RowKeys(zone_size), registered_, nullptr);
    writer->clear();
    return writer;
}

std::shared_ptr<FrozenSession> PlayedStore::freeze() const {
    const auto take = [this] {
        for (const std::scoped_lock lock(idle_->mutex); !idle_->all.empty();) {
            Connection connection = std::move(idle_->all.back());
            idle_->all.pop_back();
            if (connection.is_sound()) return connection;
        }
        return member_->connect("reads");
    };
    const auto give_back = [idle = idle_](FrozenSession *used) {
        const std::unique_ptr<FrozenSession> session(used);
        session->connection.roll_back();
        const std::scoped_lock lock(idle->mutex);
        if (idle->all.size() < idle->all.capacity()) idle->all.push_back(std::move(session->connection));
    };
    std::shared_ptr<FrozenSession> session(new FrozenSession(take()), give_back);
    session->connection.send(begin_frozen);
    return session;
}

} // namespace ows::save::postgres
