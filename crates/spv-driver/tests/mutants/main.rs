//! Damages the tests' inputs at random, and checks that nothing panics on them. docs/testing.md tells how to run long.

mod exercise;
mod mutate;

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs, panic};

use mutate::{Random, mutate};
use spv_driver::pass::{OptionKind, PassDef};
use spv_driver::{Module, PASSES, PrintOptions, SPLIT_MARKER, words_to_bytes};

const TARGETS: [&str; 3] = [
    "vulkan1.0",
    "vulkan1.3 +Int64 +Float16 +Float64 +GroupNonUniformArithmetic",
    "opencl2.2",
];
const MAX_SEED_BYTES: usize = 6000;

/// A piece of a test, and the passes that its file names.
struct Seed {
    text: String,
    passes: Vec<&'static PassDef>,
}

fn collect(path: &Path, seeds: &mut Vec<Seed>) {
    if let Ok(entries) = fs::read_dir(path) {
        let mut paths = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
        paths.sort();
        return paths.iter().for_each(|path| collect(path, seeds));
    }
    let is_mlir = path
        .extension()
        .is_some_and(|extension| extension == "mlir");
    let Some(file) = fs::read_to_string(path).ok().filter(|_| is_mlir) else {
        return;
    };
    let passes = Vec::from_iter(PASSES.all().filter(|pass| file.contains(pass.name)));
    for section in file.split(SPLIT_MARKER) {
        let lines = section
            .lines()
            .filter(|line| !line.trim_start().starts_with("//") && !line.is_empty());
        let text = String::from_iter(lines.flat_map(|line| [line, "\n"]));
        // The top-level ops of a long section mostly stand alone.
        let pieces = if text.len() > MAX_SEED_BYTES {
            text.split_inclusive("\n}\n").collect()
        } else {
            vec![&*text]
        };
        let pieces = pieces
            .into_iter()
            .filter(|piece| piece.len() <= MAX_SEED_BYTES);
        seeds.extend(pieces.map(|piece| Seed {
            text: piece.into(),
            passes: passes.clone(),
        }));
    }
}

fn with_options(random: &mut Random, pass: &PassDef) -> String {
    let options = pass.options.iter().filter_map(|option| {
        let value = match option.kind {
            OptionKind::Flag => random.pick(["true", "false"]),
            OptionKind::Int => random.pick(["-1", "0", "1", "8", "64", "4294967296"]),
            OptionKind::Choice(choices) => random.pick(choices.iter().copied()),
            OptionKind::Text | OptionKind::List => None,
        };
        value
            .filter(|_| random.below(4) == 0)
            .map(|value| format!("{}={value}", option.name))
    });
    format!("{}{{{}}}", pass.name, Vec::from_iter(options).join(" "))
}

fn pipelines(random: &mut Random, seed: &Seed) -> Vec<String> {
    let mut passes = Vec::from_iter((0..3).filter_map(|_| random.pick(PASSES.all())));
    passes.extend((0..2).filter_map(|_| random.pick(seed.passes.iter().copied())));
    let mut pipelines = Vec::from_iter(passes.iter().map(|pass| with_options(random, pass)));
    pipelines.push(format!(
        "{}, inline, canonicalize, cse",
        pipelines[pipelines.len() - 1]
    ));
    pipelines.push("canonicalize".into());
    let target = random.pick(TARGETS).filter(|_| seed.text.contains("gpu."));
    pipelines.extend(target.map(|target| format!("--target {target}")));
    pipelines
}

/// Where the last panic happened, and its message.
static PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));

struct Hunt {
    folder: PathBuf,
    /// The input that is running, which a hang or an abort leaves behind.
    last: fs::File,
    runs: usize,
    accepted: usize,
    /// One report for each place that panicked.
    faults: BTreeMap<String, String>,
}

impl Hunt {
    fn run(&mut self, exercise: fn(&[u8]) -> Option<Module>, input: &[u8]) -> Option<Module> {
        self.last
            .rewind()
            .and_then(|()| self.last.write_all(input))
            .unwrap();
        self.last.set_len(input.len() as u64).unwrap();
        self.runs += 1;
        let outcome = panic::catch_unwind(|| exercise(input)).unwrap_or_else(|_| {
            let (place, message) = PANIC.lock().unwrap().clone();
            let file = self.folder.join(place.replace(['/', '\\', ':'], "-"));
            self.faults.entry(place).or_insert_with_key(|place| {
                fs::write(&file, input).unwrap();
                eprintln!("{place}: {message}");
                format!("{message}, on {}", file.display())
            });
            None
        });
        self.accepted += usize::from(outcome.is_some());
        outcome
    }

    fn mutant(&mut self, random: &mut Random, seeds: &[Seed]) -> Option<()> {
        let index = random.below(seeds.len());
        // Neighbours use similar ops.
        let seed = &seeds[index];
        let donor = &seeds[(index + random.below(40)) % seeds.len()];
        let mut text = seed.text.clone();
        if random.below(3) == 0
            && let Some(module) = self.run(exercise::read_text, text.as_bytes())
        {
            let mut generic = Vec::new();
            module
                .write_text(
                    &PrintOptions {
                        generic: true,
                        ..PrintOptions::default()
                    },
                    &mut generic,
                )
                .ok()?;
            text = String::from_utf8(generic).ok()?;
        }
        // Changes that leave the text valid pile up.
        let mut valid = None;
        for _ in 0..8 {
            let mutant = mutate(random, &text, &donor.text);
            if let Some(module) = self.run(exercise::text, mutant.as_bytes()) {
                (text, valid) = (mutant, Some(module));
            }
        }
        let module = valid?;
        for pipeline in pipelines(random, seed) {
            self.run(
                exercise::passes,
                format!("// {pipeline}\n{text}").as_bytes(),
            );
        }
        let mut bytecode = Vec::new();
        if module.write_bytecode(&mut bytecode).is_ok() {
            for _ in 0..8 {
                let mut bytes = bytecode.clone();
                let at = random.below(bytes.len());
                bytes[at] = random.pick([0, u8::MAX, bytes[at] ^ 2, bytes[at].wrapping_add(2)])?;
                self.run(exercise::bytecode, &bytes);
            }
        }
        let words = module.to_words().ok()?;
        for _ in 0..8 {
            let mut words = words.clone();
            let at = random.below(words.len());
            let other = random.below(words.len());
            words[at] = random.pick([0, u32::MAX, words[at] ^ 1, words[other]])?;
            self.run(exercise::binary, &words_to_bytes(&words));
        }
        Some(())
    }
}

#[test]
fn no_mutant_panics() {
    let number = |name, default| env::var(name).map_or(default, |text| text.parse().expect(name));
    let first = number("MUTANTS_SEED", 0);
    let count = number("MUTANTS_COUNT", 500);
    let inputs = env::var_os("MUTANTS_INPUTS")
        .unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/../../test").into());
    let mut seeds = Vec::new();
    env::split_paths(&inputs).for_each(|path| collect(&path, &mut seeds));

    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mutants-{first}"));
    fs::create_dir_all(&folder).unwrap();
    let last = fs::File::create(folder.join("last")).unwrap();
    let mut hunt = Hunt {
        folder,
        last,
        runs: 0,
        accepted: 0,
        faults: BTreeMap::new(),
    };
    panic::set_hook(Box::new(|info| {
        let place = info.location().map(ToString::to_string).unwrap_or_default();
        *PANIC.lock().unwrap() = (place, info.payload_as_str().unwrap_or_default().into());
    }));
    (first..first + count).for_each(|seed| _ = hunt.mutant(&mut Random(seed), &seeds));
    drop(panic::take_hook());

    eprintln!(
        "{} inputs, of which {} were accepted",
        hunt.runs, hunt.accepted
    );
    assert!(hunt.faults.is_empty(), "{:#?}", hunt.faults);
    assert!(
        hunt.accepted * 10 > hunt.runs,
        "too few inputs get past the parser"
    );
}
