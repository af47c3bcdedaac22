# The tools whose exports are known. The first that fits a file is used.
# settings/vocabulary.py describes the keys, and words.yaml how names are matched.
# The keys of `rejects` are names. Its values, and `marker`, are for cells as they are written.

# Surveys
- tool: Qualtrics
  header: [start date, response id]
  id: response id
  bookkeeping:
    - (start|end|recorded) date|status|progress|duration.*|finished|location.*|recipient.*|external.*
    - distribution channel|user language|q\b [a-z].*|sc\d+|.*\d\b do\b.*|.+\b(do( \d+)?|text)
    - .+(first click|last click|page submit|click count)
  rejects: {status: '.*(Preview|Spam)|Survey Test|(1|2|8|9|12|17|40)(\.0)?'}
- tool: SurveyMonkey
  header: [respondent id, collector id]
  subheader: true
  id: respondent id
  bookkeeping: collector id|(start|end) date|custom data.*
- tool: LimeSurvey
  header: [submitdate, lastpage]
  bookkeeping: submitdate|lastpage|startlanguage|seed|token|interviewtime|group time \d+
  bookkeeping_after: {interviewtime: .+time}
- &redcap
  tool: REDCap
  header: redcap (event name|repeat instance|data access group|survey identifier)
  # The first field is the record's id, whatever it is called.
  id: [(record|study) id, '(?!column \d|index$|unnamed|x$)[a-z].*']
  bookkeeping: redcap .+|.+\bcomplete
- <<: *redcap
  header: [(record|study) id, '.+\bcomplete']
- <<: *redcap
  header: []
  last: (?!percent|pct|is_|.*_to_)\w+_complete

# Tables with declared types or dimensions
- tool: Perseus
  marker: '#!\{Type\}.*'
  observations: columns
  id: [majority protein ids, protein ids, protein group]
  rejects: {reverse|potential contaminant|only identified by site: '\+'}
- tool: GCT
  marker: '#1\.[23]'
  observations: columns
  header_row: 3
  counts_in_row_2: true
  id: id|name
- tool: GEO
  header: id ref
  observations: columns
  bookkeeping: .*(detection|\bp val).*
- tool: Eurostat
  header: .*\bgeo time( period)?

# Proteins
- tool: MaxQuant
  header: [protein ids|leading razor protein|leading proteins, peptides|majority protein ids|pep]
  observations: columns
  id: [majority protein ids, protein ids, sequence, proteins]
  blocks: [lfq intensity .+, reporter intensity corrected .+, ratio h l normalized .+, intensity .+, ibaq .+]
  bookkeeping: ibaq peptides|intensity [lmh]|.*___\d
  rejects:
    reverse|(potential )?contaminant|only identified by site: '\+'
    (majority )?protein ids: (REV|CON)__.*
  zero_is_missing: true
- tool: DIA-NN
  header: [run|file name, protein group, precursor id|pg (max lfq|normalised|quantity)]
  pivots:
    - [run|file name, protein group, pg max lfq]
    - [run|file name, protein group, pg normalised]
    - [run|file name, protein group, pg quantity]
    - [run|file name, precursor id, precursor normalised]
    - [run|file name, precursor id, precursor quantity]
  rejects: {protein group: (cRAP-|Cont_|contam_|CON__).*|}
  has_replicates: true
  zero_is_missing: true
- tool: DIA-NN
  header: [protein group|n proteotypic sequences, protein (ids|names)|genes]
  observations: columns
  id: [precursor id, protein group, genes]
  bookkeeping: n (proteotypic )?sequences|proteotypic|precursor charge|first protein.*
  rejects: {protein group: (cRAP-|Cont_|contam_|CON__).*}
  zero_is_missing: true
- tool: FragPipe
  header: [protein id, entry name, protein probability|combined total peptides]
  observations: columns
  id: protein id
  blocks: [.+ max lfq intensity, .+ intensity]
  bookkeeping: .+ (unique|total) intensity
  rejects: {protein: (contam|rev)_.*}
  zero_is_missing: true
- tool: Spectronaut
  header: [r file name, pg quantity]
  pivots: [[r file name, pg protein (groups|accessions), pg quantity]]
  has_replicates: true
- tool: Spectronaut
  header: pg protein (groups|accessions)
  observations: columns
  blocks: .+ pg quantity
- tool: Proteome Discoverer
  header: [accession, '(number (of )?)?(psms|peptides)']
  observations: columns
  id: accession
  blocks: [abundances normalized .+, 'abundance\b(?! ratio).+', abundances scaled .+]
  rejects: {contaminant: "TRUE"}
- tool: Olink
  header: [sample id, olink id, npx]
  pivots: [[sample id, assay, npx], [sample id, olink id, npx]]
  rejects:
    sample type: .*CONTROL
    assay type: .*_ctrl
    assay: (Inc|Det|Ext|Amp) Ctrl.*
    sample id: &olink_controls (CONTROL_SAMPLE|(NEG|PLATE)[ _]CTRL).*
- tool: Olink
  header: [assay, plate id|qc warning]
  bookkeeping: plate id.*|qc\b.*|(inc|det|ext|amp) ctrl.*
  rejects: {assay: *olink_controls}
- tool: SomaScan
  header: [sample id, 'seq \d+\b \d+']
  id: sample id
  bookkeeping: (?!seq[\W_]?\d).*
  rejects: {sample type: Calibrator|Buffer|QC}

# Genes and taxa
- tool: Cuffdiff
  header: [tracking id, .+ fpkm]
  observations: columns
  id: tracking id
  blocks: .+ fpkm
- tool: NanoString
  header: [code class, name, accession]
  observations: columns
  id: name
  rejects: {code class: Positive|Negative}
- tool: PLINK
  header: [fid, iid, pat, mat]
  id: iid
  bookkeeping: fid|pat|mat|sex|phenotype
- tool: Bracken
  header: [taxonomy id, taxonomy lvl, '.+\bnum']
  observations: columns
  id: name
  blocks: .+\bnum
- tool: featureCounts
  header: [geneid, chr, start, end, strand, length]
  observations: columns
  id: geneid
  bookkeeping: chr|start|end|strand|length
- tool: MetaPhlAn
  header: &clade (number )?clade name
  observations: columns
  id: *clade
  rejects: {*clade : UNCLASSIFIED|UNKNOWN}
- tool: HUMAnN
  header: [pathway|gene family, '.+\b(abundance.*|coverage)']
  observations: columns
- tool: HUMAnN
  header: (number )?(pathway|gene family|reaction) humann .*
  observations: columns
- tool: BIOM
  header: &otu (number )?otu id
  observations: columns
  id: *otu
- tool: mothur
  header: [label, group, num (otu|asv)s]
  id: group
  bookkeeping: label|num (otu|asv)s
- tool: QuantStudio
  header: [well, sample name, target name, "c[tтq]"]
  pivots: [[sample name, target name, "c[tтq]"]]
  rejects: {task: NTC|STANDARD, omit: "TRUE", sample name|target name: ""}
  has_replicates: true
- tool: qPCR results
  header: [well, sample, target, cq]
  pivots: [[sample, target, cq]]
  rejects:
    content|task: (NTC|NRT|Std|Standard|(Neg|Pos) Ctrl).*
    omit: "TRUE"
    sample|target: ""
  has_replicates: true
  empty_means: Undetermined

# Metabolites
- tool: MZmine
  header: [row id, row m z]
  observations: columns
  id: row id
  blocks: [.+ peak area, .+ peak height]
- tool: MZmine
  header: [id, mz, datafile .+ (area|height)]
  observations: columns
  id: id
  blocks: [datafile .+ area, datafile .+ height]
- tool: MS-DIAL
  header: [alignment id, average mz|quant mass]
  observations: columns
  id: metabolite name
  bookkeeping:
    - (average|reference|isotope|quant|annotation|s n|ms1|ms ms|spectrum|post curation)\b.*|comment
    - fill( percent)?|.*(presence|score|dot product|similarity|matched|matched peaks \w+)( percent)?
- tool: Compound Discoverer
  header: [rt min, '(norm )?area\b.+']
  observations: columns
  id: name
  blocks: [norm area .+, 'area\b.+']
  bookkeeping: area max
- tool: XCMS
  header: [mzmin, mzmax, rtmin, rtmax]
  observations: columns

# Images and cytometry
- tool: CellProfiler
  header: [image number, object number]
  bookkeeping:
    - (image|object) number|.*\b(metadata|location|parent|number|file name|path name)\b.+
    - .*area shape (center|bounding box m).*|.*closest object number.*
- tool: QuPath
  header: [centroid x .+, centroid y .+]
  id: object id
  bookkeeping: centroid [xy] .+
- tool: ImageJ
  header: [area, mean|int den, x|xm|bx]
  bookkeeping: b?[xy]m?|feret [xy]|slice|frame|ch
- tool: flow cytometry
  header: ["fsc [ah]", "ssc [ah]"]
  bookkeeping: time|event( no|s)?
