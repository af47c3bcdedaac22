"""What names say about the things that they name, whichever tool wrote them."""

import re
from collections import Counter
from collections.abc import Iterable

from clustory.analysis.prepare.audit import look_like_genes


def _any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_KEY = r"s?([ ._]?(ids?|names?|symbols?|no\.?|number|accessions?|code))?"
_MOLECULE = (
    r"((ensembl|hgnc|mgi|entrez|ncbi|external|uniprot)[ ._]?)?(gene|probe([ ._]?set)?|transcript"
    r"|protein([ ._]?group)?|peptide|metabolite|lipid|compound|analyte|mirna|s[gh]rna|cpg|peak"
    r"|feature|variable|marker|otu|asv|taxon|taxa|taxonomy|clade|pathway)"
    r"|ensgene|ensembl|entrez|uniprot|symbol|id_ref|tracking"
)
# The head of a column whose cells name variables.
VARIABLE_LIST = _any_case(rf"#? ?({_MOLECULE}){_KEY}")
LONG_VARIABLE = _any_case(
    rf"({_MOLECULE}|assay|target|parameter|measure(ment)?|metric|indicator|item|question|test"
    rf"|attribute|trait|element|key|var){_KEY}"
)
LONG_VALUE = _any_case(
    r"(.*[ ._])?(value|val|count|read|abundance|expression|expr|intensity|concentration|conc|area"
    r"|result|score|response|answer|rating|level|amount|cover"
    r"|tpm|fpkm|cpm|npx|ct|cq|n)s?( ?\(.*\))?"
)
SPECIES = _any_case(rf"(species|spp?\.?|genus){_KEY}")
TALLY = _any_case(r"(.*[ ._])?(count|read|abundance|cover|n)s?")
OBSERVATION_LIST = _any_case(
    r"(sample|subject|patient|participant|respondent|specimen|donor|animal|mouse|cell|library|run"
    rf"|site|plot|station|customer|student|person|individual|user|country){_KEY}"
)
SPECTRAL_AXIS = _any_case(
    r"(wave[ ._]?(length|number)s?|wl|lambda|raman[ ._]?shift|chemical[ ._]?shift"
    r"|m/?z|2[ -]?(theta|θ)"
    r"|energy|freq(uency)?|nm|ppm|cm-1|1/cm)([\W_].*)?"
)
TIME_AXIS = _any_case(r"(time([ ._]?point)?|year|month|week|day|hour|cycle|visit|rt)s?([\W_].*)?")
# The label of a row that says which group each column is in.
GROUP_ROW = _any_case(
    r"(sample[ ._]?)?(class|label|group|condition|treatment|batch|type|genotype|phenotype|tissue"
    r"|diagnosis|disease|status|sex|gender|replicate|time[ ._]?point|(injection|run)[ ._]?order)s?"
)
# The label of a row that gives each assay's limits or other properties.
LIMIT_ROW = _any_case(
    r"((plate|max)[ _]?)?(l?lo[dq]|uloq|mdl|lor)( ?\(.*\))?"
    r"|(detection|reporting|quantitation) limits?"
    r"|limit of \w+|missing (data )?freq\w*\.?|normali[sz]ation|assay warning|units?"
    r"|lowest quantifiable level"
)
# Columns that give a feature's place, size or identity.
ABOUT_THE_VARIABLE = _any_case(
    r"chr(om(osome)?)?|seqnames|(chrom|tx|gene)?[ ._]?(start|end|stop)([ ._]?pos(ition)?)?|strand"
    r"|pos(ition)?|width|((gene|transcript|effective|protein|sequence)[ ._]?)?length|entrez.*"
    r"|(gene|(ncbi[ ._]?)?tax(on|onomy)?|pubchem|alignment)[ ._]?c?id|gc([ ._]?content)?"
    r"|(row |average )?(m[/.]?z|rt|retention[ ._]?(time|index))(med|min|max| ?[(\[].*)?|npeaks|mass"
    r"|mw( .*)?|mol(\.|ecular) ?weight.*|charge|score|confidence|(sequence )?coverage.*"
    r"|(# ?|n[ ._]|num[ ._]?|number of )?(unique[ ._]|razor.*)?(peptides|psms)"
)
STATISTIC = _any_case(
    r"(.*[\W_])?(base[ ._]?mean\w*|(log ?2?[ ._]?)?fold[ ._]?change|log ?2?[ ._]?fc|lfc[ ._]?(se)?"
    r"|log[ ._]?cpm|ave[ ._]?expr"
    r"|(adj(usted)?[ ._]?)?[pq][ ._-]?(val(ue)?|adj(ust(ed)?)?)|fdr"
    r"|svalue)([\W_].*)?"
    r"|stat(istic)?|fc|(row[ ._]?)?(mean|average|avg|median|sd|stdev|variance|cv)"
)
SHORT_STATISTIC = re.compile("t|B|F|LR|z|p|P")  # only beside others, since samples may be A to F
COUNTER = _any_case(
    r"(image|object|frame|well|plate|run|scan|slice|track|roi)[ ._]?(number|no\.?|index)"
)
DATE = re.compile(
    r"(?i:(^|[\W_])(date|datetime|timestamp|datum|fecha)($|[\W_]))|[a-z]Date|Date[A-Z]"
)
PLACE = _any_case(
    r"(centroid|center|pos|spatial)?[ ._]?[xy]([ ._]?(centroid|coord\w*|pos\w*))?"
    r"|lat(itude)?|lon(g|gitude)?|easting|northing"
)
SURVEY_BOOKKEEPING = _any_case(
    r"(duration|progress|finished|status|completed?|consent|time[ ._]?(taken|spent)"
    r"|(start|end)[ ._]?(date|time)|latitude|longitude"
    r"|(survey|sampl(e|ing)|design|person|household|final)[ ._]?(weight|wg?t)|wt(mec|int)\w+"
    r"|\w*psu|strat(a|um)|sdmvstra)([\W_].*)?"
)
WEIGHT = _any_case(r"weight|wgh?t|^wt|wt$")

_SAMPLE_FILE = _any_case(
    r"\.(bam|sam|cram|bw|bigwig|cel|raw|wiff|mzx?ml|d|dia|fastq|fq|fcs|idat)(\.gz)?\b"
    r"|^([SED]R[RSX]|GSM|SAMN)\d{5,}|^(TCGA|GTEX)[-.]\w+[-.]|[ACGT]{16}"
)
_SAMPLE_WORD = _any_case(
    r"(^|[\W_])(sample|ctr?l|control|trt|(un)?treat(ed|ment)?|wt|ko|mut(ant)?|mock|vehicle|dmso"
    r"|tumou?r|normal|healthy|case|patient|donor|rep(licate)?|lib(rary)?|qc)[\W_]?(\d+|[a-f])($|[\W_])"
)
_OTHER_FEATURE = re.compile(
    r"[kdpcofgs]__|.*[|;] ?[pcofgs]__|HMDB\d{5}|chr\w+[:_-]\d+[-_]\d+|[0-9a-f]{32}$|[ACGT]{50}"
    r"|K\d{5}$|M\d+T\d+|(sp|tr)\|\w+\|"
)
_SYMBOL = re.compile(r"[A-Z][A-Za-z]{1,6}\d{1,2}([A-Za-z]\d?)?")
_UNIPROT = re.compile(r"([OPQ]\d[A-Z\d]{3}|[A-NR-Z]\d[A-Z][A-Z\d]{2})\d")


def look_like_features(names: list[str]) -> bool:
    """Whether these are ids of genes, proteins, metabolites, peaks or taxa."""
    some = names[:: max(1, len(names) // 500)]
    proteins = [name for name in some if _UNIPROT.match(name)]
    # Patients may be P10001, P10002..., but their ids all start alike.
    if len(proteins) * 2 > len(some) and len({name[:2] for name in proteins}) > 3:
        return True
    # Symbols such as TP53 have many different stems, and the ids of samples have few.
    symbols = {stem(name) for name in some if _SYMBOL.fullmatch(name)}
    if len(symbols) >= max(10, len(some) / 3):
        return True
    return look_like_genes(names) or _most(_OTHER_FEATURE.match(name) for name in some)


def look_like_samples(names: list[str]) -> bool:
    """Whether these are files of an instrument, accessions of samples, or like ctl1 and trt2."""
    return _most(_SAMPLE_FILE.search(name) or _SAMPLE_WORD.search(name) for name in names[:500])


def look_like_replicates(names: list[str]) -> bool:
    """Whether most names are several words, each numbered (liver1, liver2, ...), or S1, S2, ..."""
    numbered = Counter(stem(name) for name in names if name[-1].isdigit() and name[0].isalpha())
    stems = {word: count for word, count in numbered.items() if count > 1}
    return sum(stems.values()) >= 0.7 * len(names) and (len(stems) > 1 or set(stems) == {"s"})


def look_like_sites(names: list[str]) -> bool:
    """Whether these are numbered places where species were counted, such as Plot 3."""
    return _most(stem(name) in ("site", "plot", "station", "quadrat", "transect") for name in names)


def look_like_wells(names: list[str]) -> bool:
    """Whether these are places on a plate, such as A1 and H12."""
    return _most(re.fullmatch(r"[A-P][0-2]?\d", name) for name in names)


def stem(name: str) -> str:
    """A name without its digits, its punctuation, and a last letter as in `liver_a`."""
    return re.sub(r"[\W_][a-zA-Z]$|[\W\d_]", "", name).casefold()


def _most(found: Iterable[object]) -> bool:
    flags = list(map(bool, found))
    return sum(flags) * 2 > len(flags)
