#pragma once

#include "commands/segment.hpp"
#include "commands/segment/input.hpp"

#include <graphml/fit.hpp>

namespace starling::cli {

/// Calls graphml::fit as the flags say, or the model, and tells the user of the outcome. The labels and scores go to
/// the sink, with classes that count from 0.
graphml::fit_result classify(const segment_request& request, segment_input& input, const graphml::result_sink& sink);

} // namespace starling::cli
