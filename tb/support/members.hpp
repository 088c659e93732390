// How a struct names its members, so that struct_value.hpp can send it to another process or store it.
#pragma once

// Names the members that are sent or stored, in the order in which they are written.
#define BITEXACT_SOME_MEMBERS(...)                          \
  static constexpr const char* member_names = #__VA_ARGS__; \
  void visit_members(auto visit) { visit(__VA_ARGS__); }    \
  void visit_members(auto visit) const { visit(__VA_ARGS__); }

// The same, for all members. A struct that gains one does not compile until it is named here too.
#define BITEXACT_MEMBERS(...)        \
  BITEXACT_SOME_MEMBERS(__VA_ARGS__) \
  void every_member_must_be_named() const { [[maybe_unused]] const auto& [__VA_ARGS__] = *this; }
