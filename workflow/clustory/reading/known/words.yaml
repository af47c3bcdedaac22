# What words say about the things that they name. The setting `vocabulary.words` adds to each kind.
#
# Each entry is a regular expression for a whole name, in any letter case.
# A name is first reduced to its words, without accents or punctuation: `Invoice.No`, `InvoiceNo`
# and `INVOICE_NO` are all `invoice no`. A space in a pattern is optional, and \b starts a word.
names:
  # What pandas, R and spreadsheets call a column of row names or row numbers.
  index:
    - row( names?| num(ber)?| id)?|index|idx|unnamed 0( \d)?|index level \d
    - (s|sl|sr|lfd)? (no|nr)|obs|serial( no| number)?
  key:
    - .*\bid|id\b.*|seqn
    - (sample|gene|cell|patient|u?subj(ect)?|case|user|resp(ondent)?|participant|person|record|customer|[epu])id
  # With `index` and `key`, the head of a column that names its rows.
  row_name:
    - (sample|gene|cell|subject|patient|participant|respondent|specimen|probe|feature|country)( names?| no| number)?
    - (id|seq|resp|subj|case|record|doc|station|site|plot|mouse|pupil|student|customer|order|invoice) (n[or]|num(ber)?)
    - (study|survey|hh)id|names?|barcode|identifier

  # Whole numbers under these names measure nothing.
  code:
    - .*\b(id|code|kode|codigo|codice|zip|zipcode|postcode|date|timestamp)|(cod|code|kode|codigo|codice)\b.+
    - (customer|user|product|store|order|item|employee|account)id
    - year|index|idno|(sample|subject|patient|participant|case)( no| number)?
    - (image|object|frame|well|plate|run|scan|slice|track|roi) (number|no|index)
    - (invoice|order|receipt|ticket|account|card|policy|document|transaction|customer|member) (n[or]|num(ber)?)
  # So do whole numbers of one length, with four digits or more, and here with seven or more.
  numbered: ['.*\b(n[or]|nro|num|number|numero|nomor)|(n[or]|nro|numero|nomor)\b.*|.+(nr|nummer)']
  phone: ['.*((tele)?phone|\btel|telefon[eo]?|mobile|fax|contact|kontakt).*']
  # And a few recurring whole numbers, under one of these names or one that ends with it.
  label:
    - (class|cluster|label|target|group|batch|plate|type|category|cultivar|digit|outcome|condition)s?
    - (treatment|gender|site|region|replicate)s?|species|diagnosis|sex
    - klasse|gruppe|geschlecht|classe|groupe|sexe|clase|grupo|gruppo|sexo|sesso|kl[au]ster
    - (k means|cluster|leiden|louvain)( k)? \d*
  outcome: [class|label|target|cluster|outcome]
  # What is recorded about a sample, beside a block of measurements.
  covariate:
    - .*\b(age|bmi)\b.*
    - (weight|height|time( point)?|day|week|month|visit|dose|ph|temperature)s?(\b.*)?
    - alter|edad|idade|eta|anni|wiek|leeftijd|umur|usia|zeit|temps|tiempo|tempo|imc|gewicht|poids|peso
  # What stands in a block of measurements for all the rest.
  remainder: ['.*\b(others?|unassigned|unclassified|unknown|unidentified)\b.*|(row|column) \d+']
  date: ['.*\b(date|datetime|timestamp|datum|fecha)\b.*']
  component:
    - (x )?(pc|pca|pco|pcoa|cp|(principal )?comp(onent|onente|osante)?|(haupt)?komponente|dim(ension)?|axis|axe|ld|lv) \d+
  embedding:
    - (x )?(umap|t sne|n?mds|pca|phate|diffmap|isomap) (\d|[xyz])
    - .*(silh?ou?ett|silh?ueta).*|sil( width| score)?|dist(ance)? (to|from) (cluster )?(centre|center|centroid)
  place:
    - (.*\b|decimal)(lat(itude?|itudine)?|lng|lon|longitud(e|ine)?|easting|northing)( dd| deg\w*| wgs ?84)?
    - (gps |geo )?long|(geo\w* )(breite|lange)|breitengrad|langengrad|lintang|bujur|rechtswert|hochwert|utm [enxy]
    - (centroid|center|pos|spatial|utm|gps|[ck]oord\w*) [xy]|[xy] (centroid|utm|[ck]oord\w*|pos\w*)
  # These are places only beside many variables, or in the metres of a map's grid.
  grid: ['.*\b[xy]|[xy]\b.*|east|north|ost|nord|este?|norte|abscisse|ordonnee']
  angle:
    - .*(direction|direccion|direcao|direzione|richtung|richting|azimuth?|bearing|heading).*
    - .*\b(dir|wdir|wd|aspect|arah|compass|wind deg\w*)\b.*|winddir.*
  survey_bookkeeping:
    - (duration|progress|finished|status|completed?|consent|time (taken|spent)|(start|end) (date|time))(\b.*)?
    - ((survey|sampl(e|ing)|design|person|household|final) (weight|wg?t)|wt(mec|int)\w+)(\b.*)?
    - (\w*psu|strat(a|um)|sdmvstra)(\b.*)?
  weight: ['.*(weight|wgh?t).*|wt.*|.*wt']
  composite: ['.*total.*|.*\b(sum|summe|somme|suma|gesamt\w*|tot|mean|average|avg|score)\b.*']

  # The head of a column whose cells name variables, or observations.
  variable_list:
    - ((ensembl|hgnc|mgi|entrez|ncbi|external|uniprot) )?(gene|transcript|protein( group)?)s?( ids?| names?| symbols?| accessions?)?
    - (probe (set|id|name)|probes|peptide|metabolite|lipid|compound|analyte|mirna|s[gh]rna|cpg|peak)s?( ids?| names?| no| number| code)?
    - (feature|variable|marker|otu|asv|taxon|taxa|taxonomy|clade|pathway|gene family)s?( ids?| names?| no| number| code)?
    - (ensgene|ensembl|entrez|uniprot|symbol|tracking)s?( ids?)?|id ref
  observation_list:
    - (sample|specimen|donor|animal|mouse|cell|library|run|site|plot|station|country)s?( ids?| names?| no| number| accessions?| code)?
    - (subject|patient|participant|respondent|customer|student|person|individual|user)s?( ids?| names?| no| number| code)?
  # The heads of a long table's columns.
  long_variable:
    - (assay|target|parameter|measure(ment)?|metric|indicator|item|question|test|attribute|trait|element|key|var)s?( ids?| names?| no| number| code| cd)?
  long_value:
    - .*\b(value|val|count|read|abundance|expression|expr|intensity|concentration|conc|area|result|score)s?( \w+ \w+)?
    - .*\b(response|answer|rating|level|amount|cover|tpm|fpkm|cpm|npx|ct|cq|n)s?
  species: ['(species|spp?|genus)( ids?| names?| code)?']
  tally: ['.*\b(count|read|abundance|cover|n)s?']
  spectral_axis:
    - (wave (length|number)s?|wl|lambda|raman shift|chemical shift|m z|2 (theta|θ)|energy|freq(uency)?|ppm)(\b.*)?
    - (wellen(lange|laenge|zahl)|(longueur|nombre) d onde|(longitud|numero|comprimento) de onda|golflengte)(\b.*)?
    - .*\b(nm|cm 1|1 cm|k?ev|(binding|kinetic|photon) energy.*|d onda)
  time_axis: ['(time( point)?|year|month|week|day|hour|cycle|visit|rt)s?(\b.*)?']
  # What follows a variable's name where it was measured again and again: bmi_1, bmi_v2, bmi_2019.
  occasion: ['([tvwq]|item|wave|visit|time|day|week|month|year)?[\d ]+(h|d|min)?|.*\b(19|20)\d\d\b.*']

  # The label of a row that says which group each column is in, and of one that does not.
  group_row:
    - (sample )?(class|label|group|condition|treatment|batch|type|genotype|phenotype|tissue|diagnosis|disease)s?
    - (status|sex|gender|replicate|time point|(injection|run) order)s?
  assay_row: [units?|panel|category|method|description]

  # Beside samples, the columns that give a feature's place or identity...
  feature_property:
    - chr(om(osome)?)?|seqnames|strand|accession|entrez.*|gc( content)?|npeaks|mw(\b.*)?|mol(ecular)? weight.*
    - (gene|(ncbi )?tax(on|onomy)?|pubchem|alignment) c?id
    - (row |average )?(m z|rt|retention (time|index))(med|min|max|\b.*)?
    - (n |num |number (of )?)?(unique |razor.*)?(peptides?|psms?)|max pep prob|reference intensity
  # ... or its size, which could be an observation's too...
  feature_size:
    - (chrom|tx|gene)? (start|end|stop)( pos(ition)?)?|pos(ition)?|width|mass|charge|score|confidence
    - ((gene|transcript|effective|protein|sequence) )?length|(sequence )?coverage.*
  # ... those that may do so...
  feature_hint: ['.*\b(number|count|score|prob\w*|quality|length|intensity|referen\w+|sd|se|sem|std|stdev|cv|rsd)\b.*']
  # ... and statistics of the samples.
  test_statistic:
    - .*\b(base mean\w*|(log 2? )?fold change|log 2? fc|lfc( se)?|log cpm|ave expr|fdr|svalue)\b.*
    - .*\b(adj(usted)? )?[pq] (val(ue)?|adj(ust(ed)?)?)\b.*
    - stat(istic)?|fc|(row )?(mean|average|avg|median|sd|stdev|variance|cv)
  # These count only beside two of the above, since samples may be A to F.
  short_statistic: [t|b|f|lr|z|p]
  average: ['.*\b(mean|average|avg|median)\b.*']
  # What is written before or after each sample's name, the best for clustering first.
  measure:
    - (max )?lfq( intensity)?
    - reporter intensity corrected
    - abundances? normali[sz]ed|normali[sz]ed (abundance|area|intensity)|norm area
    - (raw |read |expected )?counts?|(num )?reads
    - abundances?
    - tpm
    - "[fr]pkm"
    - cpm
    - (reporter )?intensit(y|ies)
    - raw( abundance| intensity)?
    - ibaq
    - (peak )?(area|aire|flache|flaeche)
    - (peak )?height
    - norm(ali[sz]ed)?|log 2|vst|rlog|frac
    - rt|reten(tion( time)?)?
  sample:
    - .*\b(ctr?l|control|trt|(un)?treat(ed|ment)?|wt|ko|mut(ant)?|mock|vehicle|dmso) (\d+|[a-f])\b.*
    - .*\b(sample|tumou?r|normal|healthy|case|patient|donor|rep(licate)?|lib(rary)?|qc) (\d+|[a-f])\b.*
    - .+\b(bam|sam|cram|bw|bigwig|cel|raw|wiff|mz x?ml|dia|fastq|fq|fcs|idat)\b.*
    - ([sed]r[rsx]|gsm|samn)\d{5}.*|(tcga|gtex)\b.+|.*[acgt]{16}.*
  # A sample that is meant to be unlike the others.
  reference_sample: ['.*\b(blank|mock|pool(ed)?|qc|input|plasmid|ntc|control|ctr?l|standard|water)\b.*']
  site: ['(site|plot|station|quadrat|transect) \d+']
  well: ['[a-p][0-2]?\d']
  # Ids of features. Those of genes are in analysis/prepare/audit.py.
  feature:
    - '[kdpcofgs]\b.*\b[pcofgs]\b.+|hmdb\d{5}.*|chr\w+ \d+\b \d+.*|[0-9a-f]{32}|[acgt]{50}.*'
    - k\d{5}|m\d+t\d+.*|(sp|tr)\b.+\b.+|uniref\d+.*|.*\bpwy\d*\b.*
  # What HUMAnN lists for the reads that belong to no gene family or pathway.
  unassigned: ['((reads )?unmapped|unintegrated|ungrouped)\b.*']

# These are for a whole cell as it is written, in any letter case.
cells:
  below_limit:
    - '[<≤]=? ?([-+]?[.,]?\d[\d.,]*(e[-+]?\d+)? ?%?|[a-z]{0,2}lo[dqr]|m?[dqr]l|d\.l\.|lld|min|max|.*(limit|range|detection))?'
    - below .*|b\.?d\.?l?\.?|b?l?lo[dq]|blq|bql|bld|trace|tr|oor ?<|[\d.,]+ U
    - (n\.?d\.?|bdl|< ?[lm]?[a-z]{2,3}) ?(\(<? ?|< ?)[\d.,]+\)?
  above_limit:
    - '[>≥]=? ?([-+]?[.,]?\d[\d.,]*(e[-+]?\d+)? ?%?|[a-z]{0,2}lo[dqr]|m?[dqr]l|d\.l\.|lld|min|max|.*(limit|range|detection))?'
    - above .*|a?uloq|alq|aql|oor ?>|ovrflw|overflow|over|saturated|tntc
  undetected: ['n\.? ?[dq]\.?|n/d|(not |non-? ?|un)detect(ed|able)?']
  undetermined: ['undet\.?|undetermined|no (c[tq]|amp\w*)']
  failed:
    - n\.? ?[smt]\.?|oor|unknown|error|err|fail(ed)?|filtered|invalid|#+|\*+|n/?f
    - not (measured|determined|available|applicable|analy[sz]ed|tested|done|recorded|reported|quantified|found|sampled|answered|sure)
    - no (data|sample|value|result|answer|response|opinion)
    - (i )?(don['’]?t|do not) know|(i )?prefer not to \w+|refused|does not apply|unsure
  # The levels of an outcome, or of the event in `survival`.
  yes_answer: ['1(\.0+)?|y(es)?|t(rue)?|ja?|oui|s[ií]m?|wahr|vrai|verdadero|да|是|はい|x|✓']
  no_answer: ['0(\.0+)?|no?|f(alse)?|ne(in?|e|j)|non|não|falsch|faux|falso|нет|否|いいえ']
  event:
    - 1 ?:.+|event|dead|death|died|deceased|relapsed?|recurr\w+|progress\w+|fail(ed|ure)?|positive
    - churn(ed)?|left|cancell?ed|lapsed|default(ed)?|attrited( .+)?|exited|closed|respon(se|der|ded)
  no_event: ['0 ?:.+|cens(or(ed|ing)?)?|alive|living|survived|active|stayed|retained|negative|none|no[nt]?\W.+']
  # What a spreadsheet makes of 12.5 or 3.15, where the decimal mark is a comma.
  date_or_time:
    - (\d+ days?, )?\d+(:\d\d|[.:]\d\d[.:]\d\d)( [ap]m)?
    - (\d\d?[-./]\d\d?[-./]\d\d(\d\d)?|\d{4}[-./]\d\d[-./]\d\d)( [\d:]+)?
    - (\d\d?[-./ ]+)?(jan|ene|gen|f[eé][bv]|m[aä]?r|a[pbv]r|ma[yig]|mei|ju[nil]|giu|lug|a[ug]|ao[uû]|se[pt]|o[ckut]t|nov|d[eéi][czs])\w{0,3}\.?([-./ ]+\d{2,4})?
  # The label of a row that gives each assay's limits or other properties.
  limit_row:
    - ((plate|max)[ _]?)?(l?lo[dq]|uloq|mdl|lor)( ?\(.*\))?|(detection|reporting|quantitation) limits?|limit of \w+
    - missing (data )?freq\w*\.?|normali[sz]ation|assay warning|units?|lowest quantifiable level
  footnote:
    - (!\w+_|# |//|```|[*†©]+ |\(\d+ rows).*|.*:$
    - (sources?|notes?|quelle|fuente|fonte|exported|generated)( ?:| .* ).*
  unit_label: ['|[-=]+|units?|unités?|einheit(en)?|unidad(es)?|[(\[].*[)\]]']
  unit:
    - '[(\[].*[)\]]|[%‰°$€£].{0,3}|(?-i:[kcmµμnd]?([gmlLsMVAWJ]|mol|Pa|Hz)[²³23]?(/.+)?|h)'
    - pp[mb]|years?|days?|min|counts?|units?|percent|per .+|usd|eur
  total:
    - (grand |sub-?|column )?(totals?|totale|totaal|totaux|sum|summe|somme|suma|gesamt\w*|insgesamt|合计|总计|合計|итого)
  summary:
    - mean|average|avg|moyenne|mittelwert|media|promedio|median|min(imum)?|max(imum)?
    - sd|std|st(d|andard)?\.? ?dev(iation)?|variance|count|overall|all
  # A row of declared types, as Orange, Perseus and QIIME write it.
  measured_type: [continuous|numeric|float|double|integer|e|(?-i:c)]
  label_type: ['discrete|categorical|nominal|factor|string|text|time|[dstnm]|(?-i:C)']
