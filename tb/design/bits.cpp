#include "tb/design/bits.hpp"

#include <charconv>

namespace bitexact {
namespace {

using Kind = DataType::Kind;

Bits whole(const Netlist& netlist, const DataType& type, Piece piece) {
  if (type.kind != Kind::unpacked_array) {
    piece.element_bits = type.bits;
    piece.width = type.bits;
    return {{piece}};
  }
  Bits bits;
  const std::string outer = piece.index;
  for (int i = 0; i < type.size(); ++i) {
    piece.index = fmt::format("{}[{}]", outer, std::min(type.left, type.right) + i);
    bits.append(whole(netlist, netlist.types[type.element], piece));
  }
  return bits;
}

// Whether `name` is all of `text`, or is followed in it by a member or an index.
bool leads(std::string_view name, std::string_view text) {
  return text.starts_with(name) && (text.size() == name.size() || text[name.size()] == '.' || text[name.size()] == '[');
}

class Selector {
 public:
  Selector(const Netlist& netlist, std::string_view expression, const Place& at, Direction wanted)
      : netlist_(netlist),
        text_(replace_all(std::string(expression), " ", "")),
        rest_(text_),
        at_(at),
        wanted_(wanted) {}

  Bits select() {
    find_signal();
    while (!rest_.empty()) {
      if (rest_.front() == '[') {
        select_range();
      } else {
        select_member();
      }
    }
    return bits_;
  }

 private:
  [[nodiscard]] std::string so_far() const { return text_.substr(0, text_.size() - rest_.size()); }

  void find_signal() {
    const Module* module = &netlist_.top_module();
    while (true) {
      const auto signal =
          std::ranges::find_if(module->signals, [&](const Signal& one) { return leads(one.name, rest_); });
      if (signal != module->signals.end()) return take(*signal, module == &netlist_.top_module());
      const auto instance = std::ranges::find_if(module->instances, [&](const auto& one) {
        return rest_.starts_with(one.first + ".") && netlist_.modules.contains(one.second);
      });
      if (instance == module->instances.end()) no_such_signal(*module);
      rest_.remove_prefix(instance->first.size() + 1);
      module = &netlist_.modules.at(instance->second);
    }
  }

  void take(const Signal& signal, bool in_top) {
    rest_.remove_prefix(signal.name.size());
    type_ = netlist_.type_of(signal);
    if (type_.kind == Kind::unsupported) {
      throw InputError(at_, fmt::format("'{}' is not made of bits, or has too many", so_far()),
                       "bring it out as a plain vector in a small SystemVerilog wrapper");
    }
    bits_ = whole(netlist_, type_, {.signal = so_far(), .direction = in_top ? signal.direction : Direction::internal});
  }

  [[noreturn]] void no_such_signal(const Module& module) const {
    const bool is_path = text_.find('.') != std::string::npos;
    std::vector<std::string> names;
    for (const Signal& signal : module.signals) {
      if (is_path || signal.direction == wanted_) names.push_back(signal.name);
    }
    if (is_path) {
      for (const auto& [name, ignored] : module.instances)
        names.push_back(name + "." + text_.substr(text_.rfind('.') + 1));
      throw InputError(
          at_, fmt::format("module '{}' has no signal '{}'", netlist_.top, text_),
          fmt::format("a path starts below the top; the nearest is '{}{}'", so_far(), nearest(rest_, names)));
    }
    const std::string name = text_.substr(0, text_.find('['));
    const auto best = std::ranges::find(module.signals, nearest(name, names), &Signal::name);
    std::string mend;
    if (best != module.signals.end()) {
      mend = fmt::format("the nearest {} is '{}' ({}:{})", wanted_ == Direction::input ? "input" : "output", best->name,
                         shown(best->place.file), best->place.line);
    }
    throw InputError(at_, fmt::format("module '{}' has no port '{}'", netlist_.top, name), mend);
  }

  int number() {
    int value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{} || std::abs(std::int64_t{value}) > 1 << 29) malformed();
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  bool skip(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  [[noreturn]] void malformed() const {
    throw InputError(at_, fmt::format("cannot read '{}' as a signal", text_),
                     "write it as name, name[3], name[7:0], name[8+:4] or name.member, with plain numbers");
  }

  // Of a range that starts at `from`, which is all of it if nothing follows.
  int other_end(int from) {
    if (skip(":")) return number();
    if (skip("+:")) return from + number() - 1;
    if (skip("-:")) return from - number() + 1;
    return from;
  }

  void select_range() {
    const std::string base = so_far();
    skip("[");
    const int from = number();
    const bool single = rest_.starts_with(']');
    const int to = other_end(from);
    if (!skip("]")) malformed();
    const int least = std::min(type_.left, type_.right);
    const int low = std::min(from, to);
    const int high = std::max(from, to);
    if (low < least || high >= least + type_.size()) {
      throw InputError(at_,
                       fmt::format("'{}' is outside '{}', which is [{}:{}]", so_far(), base, type_.left, type_.right),
                       "choose indices within that range");
    }
    const bool array = type_.kind == Kind::packed_array || type_.kind == Kind::unpacked_array;
    const int step = type_.bits / type_.size();
    const int width = (high - low + 1) * step;
    const bool ascending = type_.kind != Kind::unpacked_array && type_.left < type_.right;
    bits_ = bits_.slice((ascending ? type_.right - high : low - least) * step, width);
    type_ = array && single ? netlist_.types[type_.element]
                            : DataType{.kind = Kind::vector, .left = width - 1, .bits = width};
  }

  void select_member() {
    const std::string base = so_far();
    if (!skip(".")) malformed();
    std::vector<std::string> names;
    for (const DataType::Member& member : type_.members) {
      names.push_back(member.name);
      if (!leads(member.name, rest_)) continue;
      rest_.remove_prefix(member.name.size());
      bits_ = bits_.slice(member.low, netlist_.types[member.type].bits);
      type_ = netlist_.types[member.type];
      return;
    }
    throw InputError(at_, fmt::format("'{}' has no member '{}'", base, rest_),
                     names.empty() ? "it is not a packed struct; take a slice instead" : "it has " + join(names));
  }

  const Netlist& netlist_;
  std::string text_;
  std::string_view rest_;
  const Place& at_;
  Direction wanted_;
  DataType type_;
  Bits bits_;
};

}  // namespace

int Bits::width() const {
  int total = 0;
  for (const Piece& piece : pieces) total += piece.width;
  return total;
}

Bits Bits::slice(int low, int width) const {
  Bits part;
  for (const Piece& piece : pieces) {
    const int from = std::max(low, 0);
    const int to = std::min(low + width, piece.width);
    if (from < to) {
      part.pieces.push_back(piece);
      part.pieces.back().low += from;
      part.pieces.back().width = to - from;
    }
    low -= piece.width;
  }
  return part;
}

void Bits::append(const Bits& more) {
  for (const Piece& piece : more.pieces) {
    Piece* last = pieces.empty() ? nullptr : &pieces.back();
    if (last != nullptr && last->signal == piece.signal && last->index == piece.index &&
        last->low + last->width == piece.low) {
      last->width += piece.width;
    } else {
      pieces.push_back(piece);
    }
  }
}

Bits bits_of(const Netlist& netlist, const Signal& port) {
  return whole(netlist, netlist.type_of(port), {.signal = port.name, .direction = port.direction});
}

Bits select_bits(const Netlist& netlist, std::string_view expression, const Place& at, Direction wanted) {
  const std::string_view text = trim(expression);
  if (!text.starts_with('{')) return Selector(netlist, expression, at, wanted).select();
  const std::vector<std::string> parts = split(text.substr(1, text.size() - 2), ",");
  if (!text.ends_with('}') || parts.empty() || text.find('{', 1) != std::string_view::npos) {
    throw InputError(at, fmt::format("cannot read '{}' as a concatenation", text),
                     "write it as {high, low}, with no braces inside");
  }
  Bits all;
  for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
    const Bits bits = Selector(netlist, *part, at, wanted).select();
    if (!all.pieces.empty() && (bits.direction() == Direction::input) != (all.direction() == Direction::input))
      throw InputError(at, fmt::format("'{}' joins inputs of the design with other signals", text), "bind them apart");
    all.append(bits);
  }
  return all;
}

}  // namespace bitexact
