// Builds XML and HTML as a tree, so that a user's text can only ever be text.
#pragma once

#include <fmt/format.h>

#include <pugixml.hpp>
#include <sstream>
#include <string>
#include <string_view>

#include "tb/report/judged_run.hpp"

namespace bitexact {

// A handle on an element of a pugixml document. Its functions change the element, and return it or its new child.
class Element {
 public:
  explicit Element(pugi::xml_node node) : node_(node) {}

  Element add(const char* tag, std::string_view css_class = {}) const {
    const Element child(node_.append_child(tag));
    return css_class.empty() ? child : child.set("class", css_class);
  }

  template <typename Shown>
  Element set(const char* attribute, const Shown& value) const {
    node_.append_attribute(attribute) = printable(fmt::format("{}", value)).c_str();
    return *this;
  }

  Element text(std::string_view words) const {
    node_.append_child(pugi::node_pcdata).set_value(printable(words).c_str());
    return *this;
  }

 private:
  mutable pugi::xml_node node_;
};

[[nodiscard]] inline std::string serialise(const pugi::xml_document& document, unsigned format) {
  std::ostringstream text;
  document.save(text, "  ", format, pugi::encoding_utf8);
  return text.str();
}

}  // namespace bitexact
