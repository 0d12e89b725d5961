#include "targets.hpp"

#include "commands/segment/stored_model.hpp"

#include <graphml/model.hpp>

#include <cstdint>
#include <cstring>

void fuzz::model(std::string_view bytes) {
    namespace graphml = starling::graphml;
    std::string sealed(bytes); // with its checksum, or few changes would get past that
    if (sealed.size() >= sizeof(std::uint32_t)) {
        const std::size_t checked = sealed.size() - sizeof(std::uint32_t);
        const std::uint32_t checksum = graphml::detail::checksum_of(bytes.substr(0, checked));
        std::memcpy(&sealed[checked], &checksum, sizeof checksum);
    }
    const graphml::model opened = graphml::model::from_bytes(sealed);
    const Eigen::MatrixXf points = Eigen::MatrixXf::Identity(12, opened.columns()).array() + 1;
    expect(opened.predict(points, {.image = {3, 4}, .threads = 1}).labels.maxCoeff() <= opened.classes().maxCoeff());
    if (opened.columns() <= 8) {
        const Eigen::MatrixXf many = points.replicate(5, 1);
        expect(std::ssize(opened.column_order(many, {.image = {3, 20}, .threads = 1})) == opened.columns());
    }
    expect(std::ssize(starling::cli::read_model(stored("model", sealed)).numbers) == opened.classes().size());
}
