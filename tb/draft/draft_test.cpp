// Port names in the styles of common tools and houses, and what a draft makes of them.
#include "tb/draft/draft.hpp"

#include "tb/draft/guess.hpp"
#include "tb/tests/catch.hpp"

namespace bitexact {
namespace {

// Ports are written as "<clk <data:8 >valid": < is an input, > an output, and a width follows the colon.
Netlist netlist_with(const std::string& ports) {
  Netlist netlist{.top = "top"};
  for (const std::string& word : split(ports)) {
    const std::vector<std::string> parts = split(word.substr(1), ":");
    const int bits = parts.size() > 1 ? std::stoi(parts[1]) : 1;
    netlist.modules["top"].signals.push_back(
        {parts[0], word[0] == '<' ? Direction::input : Direction::output, static_cast<int>(netlist.types.size())});
    netlist.types.push_back({.kind = DataType::Kind::vector, .left = bits - 1, .bits = bits});
  }
  return netlist;
}

// The draft's bindings on one line, with a bar before each channel.
std::string bindings_of(const std::string& ports, std::string_view rtl = {}) {
  const Value draft =
      parse_toml(draft_design_file(netlist_with(ports), Value::table(), {.text = std::string(rtl)}), "draft");
  std::vector<std::string> words;
  const auto add = [&](const Value& table) {
    for (const Value& entry : table.entries()) {
      if (entry.key != "top") words.push_back(entry.key + "=" + replace_all(to_toml(entry), "\"", ""));
    }
  };
  add(draft.at("rtl"));
  if (draft.find("bus") != nullptr) add(draft.at("bus"));
  for (const char* side : {"input", "output", "memory"}) {
    if (draft.find(side) == nullptr) continue;
    for (const Value& channel : draft.at(side).items()) {
      words.emplace_back("|");
      add(channel);
    }
  }
  return join(words, " ");
}

TEST_CASE("a draft finds handshakes and fields in every naming style") {
  struct Row {
    const char *style, *ports, *bindings;
  };
  const Row rows[] = {
      {"AXI4-Stream",
       "<aclk <aresetn <s_axis_a_tvalid >s_axis_a_tready <s_axis_a_tdata:8 <s_axis_a_tlast <s_axis_b_tvalid "
       ">s_axis_b_tready <s_axis_b_tdata:8 <s_axis_b_tkeep:2 >m_axis_tvalid <m_axis_tready >m_axis_tdata:32",
       "clock=aclk reset=!aresetn tie={ s_axis_b_tkeep = 3 } "
       "| valid=s_axis_a_tvalid ready=s_axis_a_tready last=s_axis_a_tlast x=s_axis_a_tdata "
       "| valid=s_axis_b_tvalid ready=s_axis_b_tready w=s_axis_b_tdata "
       "| valid=m_axis_tvalid ready=m_axis_tready raw=m_axis_tdata"},
      {"Chisel",
       "<clock <reset >io_in_ready <io_in_valid <io_in_bits_data:32 <io_in_bits_shift:5 <io_out_ready >io_out_valid "
       ">io_out_bits:8",
       "clock=clock reset=reset | valid=io_in_valid ready=io_in_ready acc=io_in_bits_data shift=io_in_bits_shift "
       "| valid=io_out_valid ready=io_out_ready out=io_out_bits"},
      {"HLS block", "<ap_clk <ap_rst_n <ap_ce <ap_start >ap_done >ap_idle >ap_ready <a:8 <b:8 >ap_return:16",
       "clock=ap_clk reset=!ap_rst_n enable=ap_ce | valid=ap_start ready=ap_ready overlap=false x=a w=b "
       "| valid=ap_done raw=ap_return"},
      {"HLS FIFOs", "<ap_clk <ap_rst <src_dout:32 <src_empty_n >src_read >dst_din:8 <dst_full_n >dst_write",
       "clock=ap_clk reset=ap_rst | valid=src_empty_n ready=src_read acc=src_dout "
       "| valid=dst_write ready=dst_full_n out=dst_din"},
      {"suffixes", "<clk_i <rst_ni <valid_i >ready_o <data_i:16 >valid_o <ready_i >data_o:8 >sat_o >busy_o",
       "clock=clk_i reset=!rst_ni | valid=valid_i ready=ready_o acc=data_i "
       "| valid=valid_o ready=ready_i out=data_o saturated=sat_o"},
      {"prefixes", "<i_clk <i_reset <i_valid >o_busy <i_sample:16 <i_coeff:16 >o_valid <i_stall_out >o_result:40",
       "clock=i_clk reset=i_reset | valid=i_valid ready=!o_busy x=i_sample w=i_coeff "
       "| valid=o_valid ready=!i_stall_out raw=o_result"},
      {"camel case", "<sysClk <nRst <inValid >inReady <inFirst <inAct:8 <inWeight:8 >outValid >outSum:24",
       "clock=sysClk reset=!nRst | valid=inValid ready=inReady first=inFirst x=inAct w=inWeight "
       "| valid=outValid raw=outSum"},
      {"start and done", "<CLK <RSTN <START >BUSY >DONE <A:8 <B:8 <MODE:2 >P:16",
       "clock=CLK reset=!RSTN tie={ MODE = TODO } | valid=START overlap=false x=A w=B | valid=DONE raw=P"},
      {"a pipeline", "<clk_en <clk <scan_en <din:24 <cfg_shift:4 >dout:8",
       "clock=clk enable=clk_en tie={ scan_en = 0 } | acc=din | shift=cfg_shift | latency=TODO out=dout"},
      {"Amaranth", "<clk <rst <i__payload:16 <i__valid >i__ready >o__payload:8 >o__valid <o__ready",
       "clock=clk reset=rst | valid=i__valid ready=i__ready acc=i__payload | valid=o__valid ready=o__ready "
       "out=o__payload"},
      {"Chisel's vectors", "<io_a_0_0:8 <io_a_0_1:8 <io_a_1_0:8 <io_a_1_1:8 <io_b_0:8 <io_b_1:8 >io_c_0:17 >io_c_1:17",
       "| x={ port = [io_a_0_0, io_a_0_1, io_a_1_0, io_a_1_1], lanes = row k } w={ port = [io_b_0, io_b_1], lanes = k "
       "} "
       "| raw={ port = [io_c_0, io_c_1], lanes = row }"},
      {"two unnamed operands", "<din0:8 <din1:8 >dout:16", "| x=din0 w=din1 | raw=dout"},
      {"HLS scalars", "<ap_clk <ap_start >ap_done <a:8 <b:8 <b_ap_vld >b_ap_ack >y:16 >y_ap_vld",
       "clock=ap_clk | name=start valid=ap_start overlap=false x=a | after=start valid=b_ap_vld ready=b_ap_ack w=b "
       "| valid=ap_done | valid=y_ap_vld raw=y"},
      {"a clear pulse", "<clk <clear <en <a:8 <b:8 >sum:24",
       "clock=clk | name=clear valid=clear overlap=false | after=clear valid=en x=a w=b | latency=TODO raw=sum"},
      {"a start pulse", "<clk <start <in_valid >in_ready <a:8 <b:8 >done >out_valid >c:24",
       "clock=clk | name=start valid=start overlap=false | after=start valid=in_valid ready=in_ready x=a w=b "
       "| valid=done | valid=out_valid raw=c"},
      {"loaded coefficients", "<clk <coef_we <coef_addr:3 <coef:8 <i_ce <i_sample:8 >o_ce >o_result:24",
       "clock=clk | name=weights valid=coef_we index=coef_addr overlap=false w=coef "
       "| after=weights valid=i_ce x=i_sample | valid=o_ce raw=o_result"},
      {"a valid for each lane", "<clk <valid:4 <din:16 >dout:8",
       "clock=clk | valid={ port = valid, skew = 0 } acc=din | latency=TODO out=dout"},
      {"two read ports",
       "<clk <start >done >p_address0:4 <p_q0:8 >p_address1:4 <p_q1:8 >m_address0:4 <m_q0:8 >ap_return:20",
       "clock=clk | valid=start overlap=false | valid=done raw=ap_return | address=p_address0 latency=1 x=p_q0 "
       "| address=p_address1 latency=1 x=p_q1 | address=m_address0 latency=1 w=m_q0"},
      {"commands", "<clk <cmd_valid >cmd_ready <cmd_function_id:10 <cmd_in_0:32 <cmd_in_1:32 >rsp_valid >rsp_out:32",
       "clock=clk kind=command valid=cmd_valid ready=cmd_ready address=cmd_function_id data={cmd_in_1, cmd_in_0} "
       "reply={ valid = rsp_valid, data = rsp_out }"},
      {"a bus of no known kind", "<clk <address:4 <read <write <writedata:32 >readdata:32 <irq_en >irq",
       "clock=clk tie={ irq_en = TODO } kind=TODO signals=TODO"},
      {"nothing known", "<p >q", "tie={ p = TODO } | acc=TODO | out=TODO"},
  };
  for (const Row& row : rows) {
    INFO(row.style);
    CHECK(bindings_of(row.ports) == row.bindings);
  }
}

TEST_CASE("a draft takes a reset's polarity from the RTL where the name does not give it") {
  const auto active_low = [](const char* name, std::string_view rtl) {
    return guess_ports(netlist_with(std::string("<clk <") + name), {.text = std::string(rtl)})
        .find(Role::reset)
        ->inverted;
  };
  CHECK(active_low("reset", "always @(posedge clk or negedge reset)"));
  CHECK(active_low("rst", "if (!rst) q <= 0;"));
  CHECK(active_low("rst_b", ""));
  CHECK_FALSE(active_low("rst", "if (rst) q <= 0; if (!rst) assert (ok);"));
  CHECK_FALSE(active_low("rst_in", ""));
}

}  // namespace
}  // namespace bitexact
