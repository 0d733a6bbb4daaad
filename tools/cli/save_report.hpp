#pragma once

#include "cli/console.hpp"
#include "common/save_task.hpp"

// How "owstream save" words the outcome of a task.
namespace ows::tools {

// The members that the JSON object of every task has.
std::string json_save_members(const SaveOutcome &outcome);

// "2 chunks, 1 entity and 0 records".
std::string save_content_text(const ows_save_report &report);

std::string entities_text(uint64_t count);

// "2025-03-31T18:30:00Z".
std::string date_text(int64_t time_s);

// One line for each damaged thing.
void print_save_damage(const SaveOutcome &outcome, Console &console);

} // namespace ows::tools
