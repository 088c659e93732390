// Builds XML and HTML as a tree, so that a user's text can only ever be text.
#pragma once

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>
#include <string>
#include <string_view>

#include "tb/support/value.hpp"

namespace bitexact {

// Text that XML and HTML can hold: control characters and broken UTF-8 become U+FFFD.
[[nodiscard]] inline std::string printable(std::string_view text) {
  const bool ascii = std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
  const Value decoded = ascii ? Value(text) : parse_json(to_json(text), "");  // The JSON writer mends UTF-8.
  std::string clean;
  for (const char c : decoded.text()) {
    const bool control = static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t';
    clean += control ? std::string_view("\uFFFD") : std::string_view(&c, 1);
  }
  return replace_all(replace_all(clean, "\xEF\xBF\xBE", "\uFFFD"), "\xEF\xBF\xBF", "\uFFFD");
}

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
