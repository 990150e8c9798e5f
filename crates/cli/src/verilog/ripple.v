// Maps Yosys's carries and comparisons to ripple form, where each bit takes one bootstrap.
// Yosys tries maps in the order of their names, so these come before its own.

(* techmap_celltype = "$lcu" *)
module _10_ripple_carry (P, G, CI, CO);
    parameter WIDTH = 1;
    input [WIDTH-1:0] P, G;
    input CI;
    output [WIDTH-1:0] CO;

    wire [WIDTH:0] carry = {CO, CI};
    assign CO = G | P & carry[WIDTH-1:0];
endmodule

(* techmap_celltype = "$lt $le $gt $ge" *)
module _10_ripple_compare (A, B, Y);
    parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
    parameter _TECHMAP_CELLTYPE_ = "";
    localparam WIDTH = A_WIDTH > B_WIDTH ? A_WIDTH : B_WIDTH;
    localparam [0:0] SIGNED = A_SIGNED && B_SIGNED;
    localparam [0:0] LESS = _TECHMAP_CELLTYPE_ == "$lt" || _TECHMAP_CELLTYPE_ == "$le";
    localparam [0:0] OR_EQUAL = _TECHMAP_CELLTYPE_ == "$le" || _TECHMAP_CELLTYPE_ == "$ge";
    input [A_WIDTH-1:0] A;
    input [B_WIDTH-1:0] B;
    output [Y_WIDTH-1:0] Y;

    wire [WIDTH-1:0] a, b;
    \$pos #(.A_SIGNED(SIGNED), .A_WIDTH(A_WIDTH), .Y_WIDTH(WIDTH)) extend_a (.A(A), .Y(a));
    \$pos #(.A_SIGNED(SIGNED), .A_WIDTH(B_WIDTH), .Y_WIDTH(WIDTH)) extend_b (.A(B), .Y(b));

    // Flipping the signs makes the order unsigned. Then x > y if x + ~y carries.
    wire [WIDTH-1:0] sign = SIGNED << (WIDTH - 1);
    wire [WIDTH-1:0] x = (LESS ? b : a) ^ sign, not_y = ~(LESS ? a : b) ^ sign;
    wire [WIDTH:0] carry;
    assign carry[0] = OR_EQUAL;
    assign carry[WIDTH:1] = x & not_y | (x ^ not_y) & carry[WIDTH-1:0];
    assign Y = carry[WIDTH];
endmodule

// Yosys has no map for `**`. A constant exponent leaves only the products that it needs.
(* techmap_celltype = "$pow" *)
module _10_power (A, B, Y);
    parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
    localparam WIDTH = A_WIDTH < Y_WIDTH ? Y_WIDTH : A_WIDTH + 1;
    input [A_WIDTH-1:0] A;
    input [B_WIDTH-1:0] B;
    output [Y_WIDTH-1:0] Y;

    wire [WIDTH-1:0] a;
    \$pos #(.A_SIGNED(A_SIGNED), .A_WIDTH(A_WIDTH), .Y_WIDTH(WIDTH)) extend_a (.A(A), .Y(a));

    // Word i of each is for the lowest i bits of the exponent.
    wire [(B_WIDTH+1)*Y_WIDTH-1:0] squares, powers;
    assign squares[Y_WIDTH-1:0] = a, powers[Y_WIDTH-1:0] = 1;
    genvar i;
    for (i = 0; i < B_WIDTH; i = i + 1) begin : step
        wire [Y_WIDTH-1:0] square = squares[i*Y_WIDTH +: Y_WIDTH], power = powers[i*Y_WIDTH +: Y_WIDTH];
        assign squares[(i+1)*Y_WIDTH +: Y_WIDTH] = square * square;
        assign powers[(i+1)*Y_WIDTH +: Y_WIDTH] = B[i] ? power * square : power;
    end

    // A negative power is a fraction, and so 0, unless the base is 1 or -1.
    wire is_fraction = B_SIGNED && B[B_WIDTH-1] && a != 1 && !(A_SIGNED && &A);
    assign Y = is_fraction ? 0 : powers[B_WIDTH*Y_WIDTH +: Y_WIDTH];
endmodule
