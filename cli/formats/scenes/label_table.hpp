#pragma once

#include "formats/scenes/label_map.hpp"

namespace starling::cli {

/// A list headed by `place_names` and the class; a column with a row for each point; or a matrix of class numbers.
label_map read_label_table(const table& t, const scene_layout& scene, const label_options& options);

/// Polygons or points. A pixel that shapes of two classes claim gets no label.
label_map read_label_shapes(const shape_table& shapes, const scene_layout& scene, const label_options& options);

} // namespace starling::cli
