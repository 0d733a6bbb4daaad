#include "content/load_job.hpp"

#include "content/fetcher.hpp"
#include "content/loader.hpp"

namespace ows::content {

LoadJob::LoadJob(Loader &loader, Fetcher &fetcher, std::size_t item_count) noexcept
    : loader_(loader), fetcher_(fetcher), item_count_(item_count) {
    owner = &loader;
    std::uninitialized_default_construct(items().begin(), items().end());
}

LoadJob::~LoadJob() { fetcher_.clean_up(*this); }

bool LoadJob::run(exec::Executor &executor, bool may_block) { return fetcher_.run(executor, *this, may_block); }

void LoadJob::take_answer(ows_status result, const void *data, std::uint64_t size) noexcept {
    fetcher_.take_answer(*this, result, data, size);
}

void LoadJob::finish() { loader_.collect(*this); }

} // namespace ows::content
