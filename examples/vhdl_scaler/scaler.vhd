-- Shifts a sum right by a given amount, rounding ties up, and saturates it to OUT_BITS.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;

entity scaler is
  generic (IN_BITS : positive := 24; OUT_BITS : positive := 8);
  port (
    clk, rst  : in  std_logic;
    in_valid  : in  std_logic;
    in_sum    : in  signed(IN_BITS - 1 downto 0);
    in_shift  : in  unsigned(3 downto 0);
    out_valid : out std_logic;
    out_data  : out signed(OUT_BITS - 1 downto 0));
end entity;

architecture rtl of scaler is
  constant most : integer := 2 ** (OUT_BITS - 1) - 1;
  signal halves, rounded : signed(IN_BITS + 1 downto 0);
begin
  halves  <= shift_right(resize(in_sum & '0', IN_BITS + 2), to_integer(in_shift));
  rounded <= shift_right(halves + 1, 1);

  process (clk) begin
    if rising_edge(clk) then
      out_valid <= in_valid and not rst;
      if rounded > most then
        out_data <= to_signed(most, OUT_BITS);
      elsif rounded < -most - 1 then
        out_data <= to_signed(-most - 1, OUT_BITS);
      else
        out_data <= rounded(OUT_BITS - 1 downto 0);
      end if;
    end if;
  end process;
end architecture;
