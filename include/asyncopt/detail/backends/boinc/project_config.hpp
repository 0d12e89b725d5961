#pragma once

#include <starling/error.hpp>
#include <starling/support/text.hpp>

#include <boost/algorithm/string/trim.hpp>
#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace starling::asyncopt::detail::boinc {

/// A project's `config.xml`.
class project_config {
public:
    /// Throws file_error.
    explicit project_config(const std::filesystem::path& project) {
        const std::string path = (project / "config.xml").string();
        try {
            boost::property_tree::read_xml(path, tree_);
        } catch (const boost::property_tree::xml_parser_error& why) {
            throw file_error(why.what());
        }
        for (const char* key : {"db_name", "download_dir"}) {
            if (setting(key).empty()) throw file_error(support::concat(path, ": it has no <", key, ">"));
        }
    }

    /// Empty if it is absent.
    [[nodiscard]] std::string setting(const std::string& key) const {
        return boost::trim_copy(tree_.get("boinc.config." + key, ""));
    }

    /// The command lines of the daemons that are not disabled.
    [[nodiscard]] std::vector<std::string> daemons() const {
        std::vector<std::string> commands;
        if (const auto all = tree_.get_child_optional("boinc.daemons")) {
            for (const auto& [tag, daemon] : *all) {
                if (tag == "daemon" && daemon.get("disabled", 0) == 0) commands.push_back(daemon.get("cmd", ""));
            }
        }
        return commands;
    }

private:
    boost::property_tree::ptree tree_;
};

} // namespace starling::asyncopt::detail::boinc
