//! The terms of a report, explained for a reader who has no manual: in a few words for the text, and in a sentence for
//! the page.

/// One term.
#[derive(Clone, Copy)]
pub struct Term {
    pub brief: &'static str,
    pub sentence: &'static str,
}

pub const NIM_VALUE: Term = Term {
    brief: "nim-value: the least number that is not the value of a position one move away; 0 means lost",
    sentence: "A position's nim-value is the least number that is not the value of a position one move away, and the \
        player to move loses just when it is 0.",
};

pub const NIM_PRODUCT: Term = Term {
    brief: "nim-product: Conway's multiplication that goes with XOR as the sum; 1 ⊗ a = a, and 2 ⊗ 2 = 3",
    sentence: "The nim-product is Conway's multiplication that goes with XOR as the sum: 1 ⊗ a = a, and 2 ⊗ 2 = 3. A \
        column's value is that of a lone white disk at that place in a strip. On a board, a white disk is worth its \
        column's value ⊗ its row's.",
};

pub const COLD: Term = Term {
    brief: "cold: the player to move loses, if both play perfectly",
    sentence: "A heap is cold if the player to move loses it under perfect play, and hot otherwise.",
};

pub const MASK: Term = Term {
    brief: "rare: an even number of its value's bits lie in the mask; this saves time, and changes no value",
    sentence: "A heap is rare if an even number of its value's binary digits lie in the mask, which is chosen to leave \
        few such heaps. That saves most of the search, and no value depends on it.",
};

pub const DIGEST: Term = Term {
    brief: "digest: a chain of BLAKE3 hashes of all the values, equal for any two runs that agree",
    sentence: "A digest is a chain of BLAKE3 hashes of all the values. It is the same however the work was divided, so any two runs can \
        be compared by it.",
};

pub const PREFIXES: Term = Term {
    brief: "report.json has the digests up to each power of two and of ten, so a short run can confirm the start",
    sentence: "There are also digests up to each power of two and of ten. A run up to one of those sizes must give \
        that digest, and so confirms the start of this one.",
};

pub const SHARD: Term = Term {
    brief: "shard: a piece of the work that one thread did; kernel: the processor instructions that it used",
    sentence: "A shard is a piece of the work that one thread did, and a kernel is the set of processor instructions \
        that it used.",
};

pub const SPOT_CHECK: Term = Term {
    brief: "spot check: one small part is derived again, by separate and plain code",
    sentence: "In a spot check, one small part of the results is derived again, by separate and plain code. A result \
        that has had only those is called spot-checked.",
};
