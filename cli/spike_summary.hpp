#pragma once

#include <span>
#include <string_view>

#include "planted/names.hpp"
#include "planted/score.hpp"

// Spikes, as a reader sees them.
namespace planted::cli {

/// The places of at most so many weights, heaviest first.
std::vector<std::size_t> heaviest_places(const Factor& factor, std::size_t most);

/// Leaves the line open.
void print_spike(std::string_view kind, std::size_t number, const Spike& spike, double sigma);
void print_factors(const Spike& spike, std::span<const ModeNames> names = {});
void print_score(const Score& score);

}  // namespace planted::cli
