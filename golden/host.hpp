// Which host integer may stand in for Wide, and arrays of it.
#pragma once

#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "golden/contract.hpp"

// Compiles a function twice and picks by the CPU at run time, so that one binary is fast and runs everywhere.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__)
#define BITEXACT_VECTORISED [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define BITEXACT_VECTORISED
#endif

namespace bitexact {

enum class Host { int64, int128, gmp };

[[nodiscard]] std::string_view name_of(Host host);
// The narrowest host that holds a two's complement value of this width.
[[nodiscard]] Host host_for_bits(int signed_bits);
// The narrowest host in which no step of the contract's arithmetic overflows, also when a raw sum that is converted
// is any value of `observed_raw`.
[[nodiscard]] Host host_for(const Contract& contract, const Range& observed_raw = {});

// Calls `function.template operator()<T>()` with the host's type.
template <class Function>
decltype(auto) with_host(Host host, Function&& function) {
  if (host == Host::int64) return function.template operator()<std::int64_t>();
  if (host == Host::int128) return function.template operator()<Int128>();
  return function.template operator()<Wide>();
}

// An array of one host's integers. Loops take it as<T>(); everything else reads and writes Wide.
class Column {
 public:
  explicit Column(Host host = Host::int64);

  template <class T>
  [[nodiscard]] std::vector<T>& as() {
    return std::get<std::vector<T>>(values_);
  }
  template <class T>
  [[nodiscard]] const std::vector<T>& as() const {
    return std::get<std::vector<T>>(values_);
  }

  [[nodiscard]] Host host() const { return static_cast<Host>(values_.index()); }
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] Wide operator[](std::size_t index) const;
  void set(std::size_t index, const Wide& value);
  void append(std::span<const Wide> values);
  void resize(std::size_t size);

 private:
  std::variant<std::vector<std::int64_t>, std::vector<Int128>, std::vector<Wide>> values_;
};

}  // namespace bitexact
