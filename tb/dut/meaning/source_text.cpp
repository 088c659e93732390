#include "tb/dut/meaning/source_text.hpp"

#include <cctype>

#include "tb/dut/verilator.hpp"
#include "tb/support/files.hpp"

namespace bitexact {
namespace {

constexpr std::string_view line_directive = "`line ";
constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$";

// Longest first.
constexpr std::string_view long_symbols =
    "<<<= >>>= <<< >>> <<= >>= === !== ==? !=? <-> |-> |=> << >> <= >= == != && || ** ++ -- += -= *= /= %= &= |= ^= "
    "~& ~| ~^ ^~ +: -: :: -> ##";

// What SystemVerilog reserves and Verilog-2005 does not.
constexpr std::string_view newer_keywords =
    "accept_on alias always_comb always_ff always_latch assert assume before bind bins binsof bit break byte chandle "
    "checker class clocking const constraint context continue cover covergroup coverpoint cross dist do endchecker "
    "endclass endclocking endgroup endinterface endpackage endprogram endproperty endsequence enum eventually expect "
    "export extends extern final first_match foreach forkjoin global iff ignore_bins illegal_bins implements implies "
    "import inside int interconnect interface intersect join_any join_none let local logic longint matches modport "
    "nettype new nexttime null package packed priority program property protected pure rand randc randcase "
    "randsequence randomize ref reject_on restrict return s_always s_eventually s_nexttime s_until s_until_with "
    "sequence shortint shortreal soft solve static string strong struct super sync_accept_on sync_reject_on tagged "
    "this "
    "throughout timeprecision timeunit type typedef union unique unique0 until until_with untyped var virtual void "
    "wait_order weak wildcard with within";

bool is_configuration(const fs::path& file) { return file.extension() == ".vlt"; }
bool is_space(char letter) { return std::isspace(static_cast<unsigned char>(letter)) != 0; }

std::size_t end_of_name(std::string_view text, std::size_t from) {
  return std::min(text.find_first_not_of(name_letters, from), text.size());
}

// 'hff, 'sd 12, or '0 and its kin; 0 if the text starts with none of those.
std::size_t based_length(std::string_view text) {
  if (text.size() < 2 || text[0] != '\'') return 0;
  if (std::string_view("01xXzZ").find(text[1]) != std::string_view::npos) return 2;
  const std::size_t base = text[1] == 's' || text[1] == 'S' ? 2 : 1;
  if (base >= text.size() || std::string_view("bBoOdDhH").find(text[base]) == std::string_view::npos) return 0;
  const std::size_t digits = text.find_first_not_of(" \t", base + 1);
  return std::min(text.find_first_not_of("0123456789abcdefABCDEFxXzZ_?", digits), text.size());
}

std::size_t number_length(std::string_view text) {
  std::size_t end = end_of_name(text, 0);
  if (end < text.size() && text[end] == '.') end = end_of_name(text, end + 1);
  const bool has_exponent = (text[end - 1] == 'e' || text[end - 1] == 'E') && end < text.size();
  if (has_exponent && (text[end] == '-' || text[end] == '+')) end = end_of_name(text, end + 1);
  return end + based_length(text.substr(end));
}

std::size_t string_length(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return end + 1;
}

}  // namespace

Token first_token(std::string_view text) {
  using Kind = Token::Kind;
  static const std::vector<std::string> symbols = split(long_symbols);
  const auto token = [&](Kind kind, std::size_t length) { return Token{.kind = kind, .text = text.substr(0, length)}; };
  const char first = text.front();
  if (text.starts_with("//")) return token(Kind::comment, text.find('\n'));
  if (text.starts_with("/*")) return token(Kind::comment, std::min(text.find("*/", 2), text.size()) + 2);
  if (first == '"') return token(Kind::text, string_length(text));
  if (first == '\\') return token(Kind::name, text.find_first_of(" \t\r\n"));
  if (std::isdigit(static_cast<unsigned char>(first)) != 0) return token(Kind::number, number_length(text));
  if (first == '`' || name_letters.find(first) != std::string_view::npos)
    return token(Kind::name, end_of_name(text, 1));
  if (const std::size_t length = based_length(text); length > 0) return token(Kind::number, length);
  const auto symbol = std::ranges::find_if(symbols, [&](const std::string& one) { return text.starts_with(one); });
  return token(Kind::symbol, symbol == symbols.end() ? 1 : symbol->size());
}

SourceText::SourceText(const Sources& sources, const std::set<fs::path>& module_files, bool keep_comments)
    : sources_(sources) {
  read({}, keep_comments);
  const std::set<std::string> seen(files_.begin(), files_.end());
  std::vector<fs::path> missing;
  for (const fs::path& file : module_files) {
    if (!seen.contains(file) && fs::is_regular_file(sources.folder / file)) missing.push_back(file);
  }
  if (!missing.empty()) read(missing, keep_comments);
  for (int index = 0; index + 1 < size(); ++index) {
    if (tokens_[index].is("struct", "union") && tokens_[index + 1].is("{")) unpacked_.insert(spot_of(index));
  }
}

void SourceText::read(const std::vector<fs::path>& more_files, bool keep_comments) {
  Sources listed = sources_;
  std::erase_if(listed.files, is_configuration);
  listed.files.insert(listed.files.end(), more_files.begin(), more_files.end());
  text_ = preprocessed(listed, keep_comments);
  split_into_tokens();
}

void SourceText::split_into_tokens() {
  tokens_.clear();
  partners_.clear();
  files_.assign(1, "");
  std::vector<int> open;
  std::vector<bool> older{false};
  int line = 1;
  std::size_t line_start = 0;
  for (std::size_t at = 0; at < text_.size();) {
    const std::string_view rest = std::string_view(text_).substr(at);
    std::size_t length = 1;
    if (rest.starts_with(line_directive)) {
      const std::string_view directive = rest.substr(0, rest.find('\n'));
      const std::size_t quote = directive.find('"') + 1;
      const std::string file = unaliased(sources_, std::string(directive.substr(quote, directive.rfind('"') - quote)));
      if (file != files_.back()) files_.push_back(file);
      line = std::stoi(std::string(directive.substr(line_directive.size()))) - 1;
      length = directive.size();
    } else if (!is_space(rest.front())) {
      Token token = first_token(rest);
      token.file = static_cast<int>(files_.size()) - 1;
      token.line = line;
      token.column = static_cast<int>(at - line_start) + 1;
      if ((*this)[size() - 1].is("`begin_keywords")) older.push_back(token.is("\"1364-2001\"", "\"1364-2005\""));
      if (token.is("`end_keywords") && older.size() > 1) older.pop_back();
      token.is_older = older.back();
      length = token.text.size();
      partners_.push_back(size());
      if (token.opens()) open.push_back(size());
      if (token.closes() && !open.empty()) {
        std::swap(partners_.back(), partners_[open.back()]);
        open.pop_back();
      }
      tokens_.push_back(token);
    }
    for (const std::size_t end = at + length; at < end; ++at) {
      if (text_[at] != '\n') continue;
      ++line;
      line_start = at + 1;
    }
  }
}

const Token& SourceText::operator[](int index) const {
  static const Token none;
  return index >= 0 && index < size() ? tokens_[index] : none;
}

Spot SourceText::spot_of(int index) const {
  const Token& token = (*this)[index];
  return {files_[token.file], token.line, token.column};
}

int SourceText::partner(int index) const { return index >= 0 && index < size() ? partners_[index] : index; }

// A saved text is read as SystemVerilog, so a name of older Verilog that has become a keyword is escaped.
std::string SourceText::spelling(int index) const {
  static const std::vector<std::string> keywords = split(newer_keywords);
  const Token& token = tokens_[index];
  std::string text(token.text);
  if (token.is_older && tokens_[index - 1].is("`begin_keywords")) return "\"1800-2017\"";
  if (token.kind != Token::Kind::name) return text;
  if (text.starts_with('\\')) return text + " ";
  const bool is_reserved =
      (token.is_older || is_older_verilog(sources_, files_[token.file])) && std::ranges::count(keywords, text) > 0;
  return is_reserved ? "\\" + text + " " : text;
}

std::string SourceText::between(int first, int last) const {
  std::string text;
  for (int index = first; index <= last; ++index) {
    if (tokens_[index].kind == Token::Kind::comment) continue;
    const bool is_apart = index > first && tokens_[index - 1].text.end() != tokens_[index].text.begin();
    text += (is_apart ? " " : "") + spelling(index);
  }
  return text;
}

void SourceText::wrap(int first, int last, std::string before, std::string after) {
  wraps_.push_back({first, last, std::move(before), std::move(after)});
}

void SourceText::replace(int index, std::string text) { replacements_[index] = std::move(text); }

bool SourceText::unwrap(const std::string& file, int line) {
  const auto reaches_over = [&](const Wrap& wrap) {
    const Token& first = tokens_[wrap.first];
    return fs::path(files_[first.file]).filename() == fs::path(file).filename() && first.line <= line &&
           line <= tokens_[wrap.last].line;
  };
  return std::erase_if(wraps_, reaches_over) > 0;
}

Sources SourceText::save(const fs::path& path) const {
  std::vector<Wrap> inner_first = wraps_;
  std::ranges::stable_sort(inner_first, {}, [](const Wrap& wrap) { return wrap.last - wrap.first; });
  std::map<int, std::string> before, after;
  for (const Wrap& wrap : inner_first) {
    before[wrap.first].insert(0, wrap.before);
    after[wrap.last] += wrap.after;
  }
  std::string text;
  const char* copied = text_.data();
  for (int index = 0; index < size(); ++index) {
    const std::string_view token = tokens_[index].text;
    text.append(copied, token.data());
    copied = token.data() + token.size();
    if (const auto prefix = before.find(index); prefix != before.end()) text += prefix->second;
    const auto replacement = replacements_.find(index);
    text += replacement == replacements_.end()
                ? spelling(index)
                : replacement->second + std::string(std::ranges::count(token, '\n'), '\n');
    if (const auto suffix = after.find(index); suffix != after.end()) text += suffix->second;
  }
  write_file(path, text + "\n");

  Sources saved = sources_;
  std::erase_if(saved.files, [](const fs::path& file) { return !is_configuration(file); });
  saved.files.push_back(path);
  // A library's module gives way to one of the same name, and comes after it in the text.
  if (!saved.library_files.empty()) saved.verilator_args.emplace_back("-Wno-MODDUP");
  saved.library_files.clear();
  saved.verilator_args.emplace_back("+1800-2017ext+sv");
  return saved;
}

}  // namespace bitexact
