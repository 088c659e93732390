// Mends the Verilog that GHDL writes.
//
// GHDL prints its netlist one gate at a time, from a template for each kind. In 2.0 a dozen of the templates for
// Verilog are wrong, and half of those still are in 5.0: signed shifts and divisions come out unsigned, a wide constant
// as a string or without its sign, a choice without its default, a rotation that loses its bits past one turn, and some
// gates as VHDL. Each is known here by its wrong form, so what a later GHDL gets right is left alone. Whatever is still
// no Verilog afterwards is refused at its place in the VHDL.
#include <map>
#include <set>

#include "tb/design/vhdl.hpp"
#include "tb/support/files.hpp"
#include "tb/support/regex.hpp"

namespace bitexact {
namespace {

constexpr std::size_t longest_gate = 4000;  // A Regex recurses for each letter.

// Names in VHDL, and keywords in Verilog.
constexpr std::string_view keywords =
    "automatic buf cell config design disable edge event forever fork include input instance integer join large "
    "medium output real reg repeat small specify table task time tri wire "
    "before bind bins bit break byte chandle checker class const continue cover cross dist do enum expect export "
    "extern final import inside int interface let local logic longint matches modport packed priority program rand "
    "ref soft solve static string strong struct super tagged this union unique var virtual void weak within";

std::optional<Regex::Groups> match_gate(const Regex& form, const std::string& line) {
  return line.size() > longest_gate ? std::nullopt : form.match(line);
}

// The gate that drives a net, such as n12 for n12_o. Some versions and outputs name the net so too.
std::string gate_of(const std::string& net) {
  static const Regex numbered(R"((n\d+)_[oq])");
  const auto groups = numbered.match(net);
  return groups ? groups->at(1) : net;
}

// They are hints for synthesis, and stand where a declaration's keyword is looked for.
std::string without_attributes(std::string line) {
  const std::size_t start = line.find("(* ");
  const std::size_t end = line.rfind(" *) ");
  return start < end && end != std::string::npos ? line.erase(start, end + 4 - start) : line;
}

// An escaped name ends in a blank, which no form of a gate allows for. While the text is mended, a plain word stands
// for it. No name in VHDL has two underscores in a row.
class EscapedNames {
 public:
  std::string hide(std::string line) {
    for (std::size_t at = line.find('\\'); at != std::string::npos; at = line.find('\\', at)) {
      const std::string name = line.substr(at, line.find(' ', at) - at) + " ";
      const std::string& word = words_.try_emplace(name, fmt::format("{}{}__", mark, words_.size())).first->second;
      line.replace(at, name.size(), word);
    }
    return line;
  }

  [[nodiscard]] std::string restored(std::string text) const {
    for (const auto& [name, word] : words_) text = replace_all(text, word, name);
    return text;
  }

 private:
  static constexpr std::string_view mark = "escaped__";
  std::map<std::string, std::string> words_;
};

// "0101" and '0' as 4'b0101 and 1'b0.
std::string with_sized_constants(const std::string& line) {
  std::string text;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool opens = line[at] == '"' || (line[at] == '\'' && (at == 0 || !is_word_letter(line[at - 1])));
    const std::size_t end = opens ? line.find_first_not_of("01XZ", at + 1) : std::string::npos;
    if (end == std::string::npos || end == at + 1 || line[end] != line[at]) {
      text += line[at];
      continue;
    }
    text += fmt::format("{}'b{}", end - at - 1, line.substr(at + 1, end - at - 1));
    at = end;
  }
  return text;
}

// A keyword is one only at the start of a declaration.
std::string with_escaped_names(const std::string& line) {
  const std::size_t start = line.find_first_not_of(" (");
  const std::size_t comment = std::min(line.find("//"), line.size());
  std::string text;
  for (std::size_t at = 0; at < comment;) {
    std::size_t end = at;
    while (end < comment && is_word_letter(line[end])) ++end;
    const std::string word = line.substr(at, std::max<std::size_t>(end - at, 1));
    const bool declares = at == start && line.compare(end, 1, " ") == 0 && line.compare(end, 2, " <") != 0;
    text += !declares && is_verilog_keyword(word) ? "\\" + word + " " : word;
    at += word.size();
  }
  return text + line.substr(comment);
}

// From the gate of each `with ... select` to what it gets `when others`.
std::map<std::string, std::string> defaults_in(std::string_view vhdl) {
  static const Regex repeated(R"(\((\d+) downto 0 => '(.)'\))");
  constexpr std::string_view select = " select ";
  constexpr std::string_view others = " when others;";
  std::map<std::string, std::string> defaults;
  std::string net;
  for (const std::string& line : split(vhdl, "\n")) {
    if (line.starts_with("  with ")) net = split(line.substr(line.find(select) + select.size())).front();
    if (!line.ends_with(others)) continue;
    std::string value(trim(line.substr(0, line.size() - others.size())));
    if (const auto groups = repeated.match(value))
      value = fmt::format("{{{}{{1'b{}}}}}", std::stoi(groups->at(1)) + 1, groups->at(2));
    defaults[gate_of(net)] = with_sized_constants(value);
  }
  return defaults;
}

// From each gate that is true at a clock's edge to that clock.
std::map<std::string, std::string> clocks_in(std::string_view vhdl) {
  std::map<std::string, std::string> clocks;
  for (const std::string& line : split(vhdl, "\n")) {
    if (!line.ends_with(") else '0';")) continue;
    const std::vector<std::string> words = split(line, " ()");
    if (words.size() == 8 && words[4].ends_with("ing_edge")) clocks[gate_of(words[0])] = words[5];
  }
  return clocks;
}

// The gates that take the low bits of a signed value.
std::set<std::string> signed_cuts_in(std::string_view raw) {
  std::set<std::string> gates;
  for (std::size_t at = raw.find(":= $strunc{"); at != std::string::npos; at = raw.find(":= $strunc{", at + 1)) {
    const std::size_t start = raw.rfind('%', at) + 1;
    gates.insert(fmt::format("n{}", raw.substr(start, raw.find(':', start) - start)));
  }
  return gates;
}

// The name that starts at a place, in lower case and without its prefixes. For GHDL a tab goes to a multiple of 8.
std::string name_at(std::string_view text, const Place& place) {
  constexpr int tab_stop = 8;
  std::size_t at = 0;
  for (int line = 1; line < place.line && at < text.size(); ++line) at = std::min(text.find('\n', at), text.size()) + 1;
  for (int column = 0; column + 1 < place.column && at < text.size(); ++at)
    column += text[at] == '\t' ? tab_stop - column % tab_stop : 1;
  std::string name;
  for (; at < text.size() && (is_word_letter(text[at]) || text[at] == '.'); ++at) name += text[at];
  return lower_case(name.substr(name.rfind('.') + 1));
}

class Mender {
 public:
  Mender(std::string_view vhdl, std::string_view raw)
      : defaults_(defaults_in(vhdl)),
        clocks_(clocks_in(vhdl)),
        raw_(constants_in(raw)),
        signed_cuts_(signed_cuts_in(raw)) {}

  std::string mend(std::string_view verilog) && {
    for (const std::string& line : split(verilog, "\n")) take(line);
    std::string text;
    for (const std::string& line : lines_) text += (line.starts_with("  /*") ? line : with_escaped_names(line)) + "\n";
    return escaped_.restored(text);
  }

 private:
  void take(const std::string& printed) {
    if (printed.starts_with("  /*")) {
      read_place(printed);
      lines_.push_back(printed);
      return;
    }
    const std::string plain = escaped_.hide(without_attributes(replace_all(printed, R"(\\(resolver))", "")));
    const std::string line = with_signs(with_sized_constants(plain));
    if (line.starts_with("module ")) {
      nets_.clear();
      driven_.clear();
      edges_.clear();
      module_start_ = lines_.size();
    }
    if (line.ends_with("1'b0; // posedge") || line.ends_with("1'b0; // negedge")) take_edge(line);
    if (line == "endmodule") {
      restore_registers(lines_, module_start_, edges_);
      add_initial_values();
    }
    declare(line);
    if (line.ends_with("// (isignal)") && line.starts_with("    ")) return take_signal(line);
    if (line.starts_with("    ") && !lines_.empty() && lines_.back() == "  initial") return take_initial(line);
    if (line.starts_with("    case (")) {
      choice_.clear();
      in_choice_ = true;
    } else if (line == "    endcase") {
      end_choice();
    } else if (in_choice_) {
      return take_choice(line);
    }
    lines_.push_back(line.size() > longest_gate ? line : gate(line));
    mend_rotation();
    mend_resize();
    split_concatenation();
    const std::string& mended = lines_.back();
    const bool is_vhdl = mended.starts_with("  ") && mended[2] != ' ' && !mended.starts_with("  assign ") &&
                         mended.find(" <= ") != std::string::npos;
    const bool lacks_signs =
        (mended.ends_with("// sdiv") || mended.ends_with("// srem") || mended.ends_with("// smod")) &&
        mended.find("$signed") == std::string::npos;
    if (is_vhdl || lacks_signs || mended.find("\"\"") != std::string::npos ||
        mended.find(" downto ") != std::string::npos)
      refuse(printed);
  }

  void read_place(const std::string& comment) {
    static const Regex place(R"(  /\*#? (.*):(\d+):(\d+) +\*/)");
    if (const auto groups = place.match(comment))
      place_ = {.file = groups->at(1), .line = std::stoi(groups->at(2)), .column = std::stoi(groups->at(3))};
  }

  [[noreturn]] void refuse(const std::string& line) const {
    throw InputError(place_, fmt::format("this GHDL writes no sound Verilog for this: {}", trim(line).substr(0, 100)),
                     "try a newer GHDL, or write the expression in another way");
  }

  [[nodiscard]] std::string with_signs(std::string line) const {
    for (std::size_t at = line.find("'b"); at != std::string::npos; at = line.find("'b", at)) {
      at += 2;
      const auto negative = raw_.negatives.find(line.substr(at, line.find_first_not_of("01XZ", at) - at));
      if (negative == raw_.negatives.end()) continue;
      if (negative->second.empty()) refuse("a negative integer that it prints like another constant");
      line.replace(at, negative->first.size(), negative->second);
    }
    return line;
  }

  void declare(const std::string& line) {
    static const Regex declaration(R"(^ +\(?(?:input|output|inout|wire|reg|localparam) +(?:\[(\d+):0\] )?(\w+))");
    const auto groups = declaration.search(line.substr(0, longest_gate));
    if (!groups) return;
    if (groups->at(1).size() > 9) refuse(line);  // A vector of no bits.
    nets_[groups->at(2)] = lines_.size();
  }

  // A signal with an initial value comes as a process and an initial block, which race. Its register has the value too.
  void take_signal(const std::string& line) {
    const std::string name = split(line).front();
    lines_.at(nets_.at(name)).replace(0, 5, "  wire");
    lines_.back() = fmt::format("  assign {}", trim(line));
    driven_.insert(name);
  }

  void take_initial(const std::string& line) {
    if (driven_.contains(split(line).front())) {
      lines_.back() = "  // initial " + replace_all(std::string(trim(line)), " <= ", " = ");
    } else if (raw_.initial_values.contains(gate_of(split(line).front()))) {
      lines_.pop_back();
    } else {
      lines_.push_back(replace_all(line, " <= ", " = "));
    }
  }

  void add_initial_values() {
    for (const auto& [net, line] : nets_) {
      const auto value = raw_.initial_values.find(gate_of(net));
      if (value != raw_.initial_values.end()) lines_.push_back(fmt::format("  initial {} = {};", net, value->second));
    }
  }

  // A rotation is printed as `v << n | v >> (width - n)`, which is wrong for an n past one turn. It is a run of four or
  // five gates that ends in the OR: the first shift, perhaps a constant, the subtraction and the second shift. Each
  // gate stands under a comment with its place, and only in a rotation do all of these have the same one.
  void mend_rotation() {
    static const Regex either(R"(  assign (\w+) = (\w+) \| \w+;)");
    static const Regex shift(R"(  assign (\w+) = (\S+) (<<|>>) (\S+);)");
    constexpr std::size_t fewest_gates = 4;
    constexpr std::size_t most_gates = 5;
    const auto joined = match_gate(either, lines_.back());
    if (!joined) return;
    const std::string& net = joined->at(1);
    const auto gate_before = [&](std::size_t count) { return lines_[lines_.size() - 1 - 2 * count]; };
    const auto place_before = [&](std::size_t count) { return lines_[lines_.size() - 2 - 2 * count]; };
    for (std::size_t gates = 2; gates <= most_gates && 2 * gates <= lines_.size(); ++gates) {
      if (place_before(gates - 1) != place_before(0)) return;
      if (gates < fewest_gates || gate_before(2).find(" - ") == std::string::npos) continue;
      const auto first = match_gate(shift, gate_before(gates - 1));
      if (!first || first->at(1) != joined->at(2)) continue;
      const std::string& way = first->at(3);
      lines_.back() = fmt::format("  assign {0} = {1} {2} ({4} % {5}) | {1} {3} ({5} - {4} % {5});", net, first->at(2),
                                  way, way == "<<" ? ">>" : "<<", first->at(4), width_of(net));
      return;
    }
  }

  // resize() of a signed value keeps its sign bit and its lowest bits. GHDL makes the same gate of it as of
  // to_signed(), which keeps only the lowest, so the source has to tell them apart.
  void mend_resize() {
    static const Regex cut(R"(  assign (\w+) = (\w+)\[\S+\]; +// trunc)");
    const auto groups = lines_.back().ends_with("// trunc") ? cut.match(lines_.back()) : std::nullopt;
    if (!groups || !signed_cuts_.contains(gate_of(groups->at(1)))) return;
    if (!sources_.contains(place_.file)) sources_[place_.file] = fs::exists(place_.file) ? read_file(place_.file) : "";
    if (name_at(sources_[place_.file], place_) != "resize") return;
    const std::string& net = groups->at(1);
    const std::string& operand = groups->at(2);
    const int bits = width_of(net);
    lines_.back() = fmt::format("  assign {} = {{{}[{}]{}}};", net, operand, width_of(operand) - 1,
                                bits > 1 ? fmt::format(", {}[{}:0]", operand, bits - 2) : "");
  }

  // An array of signals is one long concatenation, on which Verilator before 5.032 spends quadratic time in each cycle.
  void split_concatenation() {
    constexpr std::size_t most_parts = 64;
    constexpr std::size_t words_before_parts = 3;  // assign NET =
    std::string& line = lines_.back();
    if (!line.starts_with("  assign ") || !line.ends_with("};") || std::ranges::count(line, '{') != 1) return;
    const std::vector<std::string> words = split(line, " {,};");
    if (words.size() <= words_before_parts + most_parts) return;
    std::string assignments = " ";
    int low = 0;
    for (std::size_t index = words.size(); index-- > words_before_parts;) {
      const std::string& part = words[index];
      const bool is_constant = part.find('\'') != std::string::npos;
      if (!is_constant && !nets_.contains(part)) return;
      const int bits = is_constant ? std::stoi(part) : width_of(part);
      assignments += fmt::format(" assign {}[{}+:{}] = {};", words[1], low, bits, part);
      low += bits;
    }
    if (nets_.contains(words[1]) && low == width_of(words[1])) line = assignments;
  }

  [[nodiscard]] int width_of(const std::string& net) const {
    const std::string& declaration = lines_.at(nets_.at(net));
    const std::size_t open = declaration.find('[');
    return open == std::string::npos ? 1 : std::stoi(declaration.substr(open + 1)) + 1;
  }

  void take_choice(const std::string& line) {
    const std::vector<std::string> words = split(line);
    choice_ = words.front() == "default:" ? "" : words.at(1);
    lines_.push_back(replace_all(line, " <= ", " = "));
  }

  void end_choice() {
    in_choice_ = false;
    if (choice_.empty()) return;
    const auto value = defaults_.find(gate_of(choice_));
    if (value == defaults_.end()) refuse("a choice without a default");
    lines_.push_back(fmt::format("      default: {} = {};", choice_, in_verilog(with_signs(value->second))));
  }

  void take_edge(const std::string& line) {
    const std::vector<std::string> words = split(line);
    const auto clock = clocks_.find(gate_of(words.at(1)));
    if (clock == clocks_.end()) refuse(line);
    edges_[words[1]] = words.back() + " " + in_verilog(clock->second);
  }

  // In the VHDL, the top entity's ports go by the names of their copies.
  [[nodiscard]] std::string in_verilog(std::string value) const {
    if (value.starts_with("wrap_") && !nets_.contains(value)) value.erase(0, 5);
    if (value.find('\'') == std::string::npos && !nets_.contains(value)) refuse("a use of " + value);
    return value;
  }

  [[nodiscard]] std::string gate(const std::string& line) const {
    // In a replacement, $$ is a dollar.
    static const std::vector<std::pair<Regex, std::string>> mends{
        {Regex(R"(  assign (\w+) = (\$signed\(\S+\)) >> (\S+);)"), "  assign $1 = $2 >>> $3;"},
        {Regex(R"(  assign (\w+) = ([^$ ]+) ([/%]) (\S+); // s(?:div|rem))"),
         "  assign $1 = $$signed($2) $3 $$signed($4);"},
        // The remainder takes the sign of the divisor. No operand may be unsigned, or all would be.
        {Regex(R"(  assign (\w+) = ([^$ ]+) % (\S+); // smod)"),
         "  assign $1 = $$signed($2) % $$signed($3) + ($$signed($2) % $$signed($3) != 0 && "
         "($$signed($2) < 0) != ($$signed($3) < 0) ? $$signed($3) : 1'sb0);"},
        {Regex(R"(  (\w+) <= std_logic_vector\(abs (\S+)\);)"), "  assign $1 = $2 < 0 ? -$2 : $2;"},
        {Regex(R"(  (\w+) <= (\S+) when (\S+ [<>] \S+) else (\S+);)"), "  assign $1 = $3 ? $2 : $4;"},
        {Regex(
             R"(  (\w+) <= std_logic_vector \((?:resize \()?([^\s,]+)(?:, \d+\))? \+ (?:resize\()?([^\s,]+?)(?:, \d+\))?\);)"),
         "  assign $1 = $2 + $3;"},
        {Regex(R"(  (\w+) <= (\S+);(?: -- \(\w+\))?)"), "  assign $1 = $2;"},
        {Regex(R"((  assign \w+ = \w+\[\S+ \+ \d+) -: (\d+\]; //\(dyn_extract\)))"), "$1 +: $2"},
        // A constant is extended by a select of its highest bit.
        {Regex(R"((  assign \w+ = \{\{\d+\{)\d+('b.)\w*\[\d+\](\}\}.*// sext))"), "$1 1$2$3"},
        // A vector of no bits takes no part in any gate, but a port of it is printed as one bit, and tied to this.
        {Regex(R"((  localparam \w+) = 0'b[XZ]?;)"), "$1 = 1'b0;"},
        // An edge is part of a condition only for the registers of that edge.
        {Regex(R"((  assign \w+ )= 1'b0; (// (?:pos|neg)edge))"), "$1= 1'b1; $2"},
    };
    static const Regex insert(R"((    \w+ \[\S+ \+ \d+) -: (\d+)(\] <?= \S+;))");
    if (const auto groups = insert.match(line))
      return fmt::format("{} +: {}{}", groups->at(1), std::stoi(groups->at(2)) + 1, groups->at(3));
    for (const auto& [wrong, right] : mends) {
      if (wrong.match(line)) return wrong.replace(line, right);
    }
    return line;
  }

  const std::map<std::string, std::string> defaults_, clocks_;
  const RawConstants raw_;
  const std::set<std::string> signed_cuts_;
  std::map<std::string, std::string> sources_;  // The text of each file that has been looked into.
  std::map<std::string, std::string> edges_;
  EscapedNames escaped_;
  std::size_t module_start_ = 0;
  std::vector<std::string> lines_;
  std::map<std::string, std::size_t> nets_;  // Of the current module, each with the line that declares it.
  std::set<std::string> driven_;
  Place place_;
  bool in_choice_ = false;
  std::string choice_;  // The net of the current choice, while that has no default.
};

}  // namespace

bool is_verilog_keyword(std::string_view word) {
  static const std::vector<std::string> words = split(keywords);
  return std::ranges::count(words, word) > 0;
}

std::string mended_verilog(std::string_view verilog, std::string_view vhdl, std::string_view raw) {
  return Mender(vhdl, raw).mend(verilog);
}

}  // namespace bitexact
