//! The parser, on the forms of the PTX ISA manual that compilers rarely write.

use launch_config_ptx::syntax::Operand::{
    Address, Float, Integer, Label, List, Not, Other, Register, Symbol,
};
use launch_config_ptx::syntax::{Builtin, Module, Opcode, Operand};

fn kernel(code: &str) -> Module {
    let registers = ".reg .b32 %r<4>; .reg .pred p, q; .reg .v2 .b32 pair;";
    Module::parse(format!(".version 8.4 .target sm_86 .entry k() {{ {registers} {code} }}")).unwrap()
}

#[test]
fn operands_have_the_values_of_the_manual() {
    let cases = [
        ("0400", Integer(256)),
        ("0X100U", Integer(256)),
        ("0b101", Integer(5)),
        ("-3", Integer(-3)),
        ("WARP_SZ", Integer(32)),
        ("0f3FC00000", Float(1.5)),
        ("-0d3FF8000000000000", Float(-1.5)),
        ("1.5", Float(1.5)),
        ("1.5 + 1.0", Other(vec![])),
        ("1 + 2", Other(vec![])),
        ("%tid.y", Operand::Builtin(Builtin::ThreadIdx, 1)),
        ("%laneid", Symbol("%laneid")),
        ("%r4", Symbol("%r4")),
        ("!p", Not(0)),
        ("p|q", List(vec![Register(0), Register(1)])),
        ("{%r1, _}", List(vec![Register(0), Symbol("_")])),
        ("pair.x", Other(vec![Register(0)])),
        ("[%r1+-8]", Address(Register(0).into(), -8)),
        ("[%r1+4*2]", Address(Other(vec![Register(0)]).into(), 0)),
    ];
    for (text, operand) in cases {
        let module = kernel(&format!("mov.b32 {text};"));
        assert_eq!(module.body(&module.functions[0]).unwrap().instructions[0].operands, [operand], "{text}");
    }
}

#[test]
fn an_inner_scope_has_its_own_registers_and_labels() {
    let module = kernel("{ .reg .pred p; @p bra L; L: @p bra END; } { @p bra L; exit; L: } END:");
    let body = module.body(&module.functions[0]).unwrap();
    let branches = body.instructions[..3].iter().map(|it| (it.guard.unwrap().0, it.operands[0].clone()));
    assert_eq!(Vec::from_iter(branches), [(0, Label(1)), (0, Label(4)), (1, Label(4))]);
}

#[test]
fn directives_without_a_semicolon_swallow_no_instruction() {
    let locs = ".loc 1 7 1 .loc 2 30 1, function_name $L__name+4, inlined_at 1 7 1 .loc_intermediate 2 1 1";
    let module = kernel(&format!("{locs} ld.param::entry.b32 %r1, [n]; .future 1 trap;"));
    let body = module.body(&module.functions[0]).unwrap();
    let read = Vec::from_iter(body.instructions.iter().map(|it| (it.opcode, it.line)));
    assert_eq!(read, [(Opcode::Ld, Some((1, 7))), (Opcode::Unknown, Some((1, 7))), (Opcode::Ret, None)]);
}

#[test]
fn one_function_is_parsed_without_the_others() {
    let text =
        "\u{feff}.version 8.4\r\n.entry bad() { bra NOWHERE; } .entry good() .maxntid 64, 2 { /* } */ ret; }";
    let module = Module::parse(text).unwrap();
    let good = module.function("good").unwrap();
    assert_eq!(good.directive(".maxntid"), Some(&[64, 2][..]));
    assert_eq!(module.body(good).unwrap().instructions.len(), 2);
    assert_eq!(module.body(&module.functions[0]).unwrap_err().to_string(), "a branch of `bad` has no label");
}

#[test]
fn the_runs_of_a_loop_stand_together() {
    let module = kernel("TOP: @p bra MORE; exit; MORE: @q bra TOP; @p bra END; mov.b32 %r1, 0; END:");
    let flow = module.body(&module.functions[0]).unwrap().flow().unwrap();
    let in_loop = (0..flow.runs.len()).map(|run| flow.loops_around(run).count());
    assert_eq!(Vec::from_iter(in_loop), [1, 1, 0, 0, 0, 0]);
    let run_at = |start| flow.runs.iter().position(|run| run.instructions.start == start);
    assert_eq!(flow.meeting_points()[run_at(3).unwrap()], run_at(5));
    assert_eq!(flow.meeting_points()[0], None);
}

#[test]
fn a_loop_with_two_ways_in_is_refused() {
    let module = kernel("@p bra B; A: @q bra END; B: bra A; END:");
    let error = module.body(&module.functions[0]).unwrap().flow().unwrap_err();
    assert!(error.to_string().contains("two ways in"), "{error}");
}
