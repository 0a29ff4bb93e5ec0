//! What reflection leaves out, read from SPIR-V's own instructions.

use spirq::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op};

const HEADER_WORDS: usize = 5;

/// What every Vulkan 1.3 device has, given the features that `Device::new` turns on.
const ALWAYS_PRESENT: [Capability; 5] = [
    Capability::Matrix,
    Capability::Shader,
    Capability::ImageQuery,
    Capability::DerivativeControl,
    Capability::DemoteToHelperInvocation,
];

/// A module's instructions, each with its operands.
pub(super) struct Code<'a>(Vec<(Op, &'a [u32])>);

impl<'a> Code<'a> {
    /// The module with plain constants in place of the logic on specialization constants, and
    /// without their vector arithmetic. The reflection library can evaluate neither.
    pub fn for_reflection(&self, words: &[u32]) -> Vec<u32> {
        let boolean = self
            .0
            .iter()
            .find(|(op, _)| *op == Op::TypeBool)
            .and_then(|(_, operands)| operands.first());
        let is_vector = |kind| self.all(Op::TypeVector).any(|vector| vector.first() == Some(kind));
        let picks = [Op::Select, Op::CompositeExtract].map(|op| op as u32);
        let mut plain = words[..HEADER_WORDS].to_vec();
        for &(op, operands) in &self.0 {
            let (op, operands) = match (op, operands) {
                (Op::ExecutionModeId, _) => continue,
                (Op::SpecConstantOp, [kind, ..]) if is_vector(kind) => continue,
                (Op::SpecConstantOp, [kind, _, ..]) if Some(kind) == boolean => {
                    (Op::ConstantTrue, &operands[..2])
                }
                // The selection's own opcode serves as the number.
                (Op::SpecConstantOp, [_, _, inner, ..]) if picks.contains(inner) => {
                    (Op::Constant, &operands[..3])
                }
                other => other,
            };
            plain.push((operands.len() as u32 + 1) << 16 | op as u32);
            plain.extend(operands);
        }
        plain
    }

    /// Refuses a file that was cut short, which a driver might crash on.
    pub fn split(words: &'a [u32]) -> Result<Self, &'static str> {
        const CUT_SHORT: &str = "it is cut short";
        let mut rest = words.get(HEADER_WORDS..).ok_or(CUT_SHORT)?;
        let mut code = Self(Vec::new());
        while let Some(first) = rest.first() {
            let length = (first >> 16) as usize;
            let op = Op::from_u32(first & 0xFFFF).ok_or("it has an unknown instruction")?;
            code.0.push((op, rest.get(1..length).ok_or(CUT_SHORT)?));
            rest = &rest[length..];
        }
        let is_defined = |id| code.all(Op::Function).any(|function| function.get(1) == id);
        let is_whole = matches!(code.0.last(), Some((Op::FunctionEnd, _)))
            && code.all(Op::FunctionCall).all(|call| is_defined(call.get(2)));
        if is_whole { Ok(code) } else { Err(CUT_SHORT) }
    }

    /// The name of one that the module needs and that we don't turn on.
    pub fn optional_capability(&self) -> Option<String> {
        let is_optional = |&&id: &&u32| ALWAYS_PRESENT.iter().all(|&known| known as u32 != id);
        let id = *self.all(Op::Capability).flatten().find(is_optional)?;
        Some(Capability::from_u32(id).map_or(id.to_string(), |known| format!("{known:?}")))
    }

    /// GLSL always declares `gl_PointSize`, as a member of a block, so look for a use of it.
    pub fn sets_point_size(&self) -> bool {
        const POINT_SIZE: [u32; 2] = [Decoration::BuiltIn as u32, BuiltIn::PointSize as u32];
        let is_member_used = || {
            let member =
                self.all(Op::MemberDecorate).find(|it| it.get(2..) == Some(&POINT_SIZE))?;
            let pointer = self.all(Op::TypePointer).find(|it| it.get(2) == member.first())?;
            let block = self.all(Op::Variable).find(|it| it.first() == pointer.first())?;
            let value = |id| self.all(Op::Constant).find(|it| it.get(1) == id)?.get(2);
            (self.all(Op::AccessChain))
                .find(|it| it.get(2) == block.get(1) && value(it.get(3)) == member.get(1))
        };
        self.all(Op::Decorate).any(|it| it.get(1..) == Some(&POINT_SIZE))
            || is_member_used().is_some()
    }

    pub fn workgroup_size(&self) -> Option<[u32; 3]> {
        let operands = |op, mode: ExecutionMode| -> Option<[u32; 3]> {
            self.all(op).find(|it| it.get(1) == Some(&(mode as u32)))?.get(2..)?.try_into().ok()
        };
        operands(Op::ExecutionMode, ExecutionMode::LocalSize).or_else(|| {
            let value =
                |id| self.all(Op::Constant).find(|it| it.get(1) == Some(&id))?.get(2).copied();
            let [x, y, z] = operands(Op::ExecutionModeId, ExecutionMode::LocalSizeId)?.map(value);
            Some([x?, y?, z?])
        })
    }

    fn all(&self, wanted: Op) -> impl Iterator<Item = &'a [u32]> {
        self.0.iter().filter(move |(op, _)| *op == wanted).map(|&(_, operands)| operands)
    }
}
