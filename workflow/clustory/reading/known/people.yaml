# What tells people from places and species, whose names have the same form. See columns/privacy.py.
# Headings are matched as in words.yaml.

# Nothing under these is shown.
personal:
  - .*((sur|first|last|given|family|full|maiden|user|patient|customer|client|employee|student) name|passport).*
  - .*(birth (date|day)|date of birth|(zip|post|postal) code|account n(o|um)|location (latitude|longitude)).*
  - dob|zip|ssn|mrn|iban|plz|cpf|(home )?(ad+res+[eo]?|street|strasse|endereco|indirizzo|alamat)( home)?
  - (vor|nach|familien|zu)name|(voor|achter)naam|(for|etter|efter)na[mv]n|(etu|suku)nimi|imie|nazwisko|soyadi?
  - prenom|nom de famille|apellidos?|sobrenome|apelido|cognome|nama (lengkap|depan|belakang)|фамилия|имя|фио|姓名|氏名
  - geburts(datum|tag)|geboortedatum|(date|fecha|data) d[ei] na(issance|cimiento|scimento|scita)|tanggal lahir|生年月日|出生日期
# Under these, only codes are.
person:
  - (patient|pacient|paziente|pasien|customer|client|kund|klant|employee|student|pupil|respondent|participant)(e|en|in)?s?
# These hold the names of other things, even if people have them too.
thing:
  - .*\b(countr(y|ie)|nation|state|province|region|count(y|ie)|district|cit(y|ie)|town|location|site|station)s?( names?)?
  - .*\b(species|genus|variet(y|ie)|cultivar|tissue|type|category|group|method|status|level|brand|product)s?( names?)?
# Beside a column of these, only codes are the id.
sexes: [m, f, w, male, female, man, woman, men, women, männlich, weiblich, homme, femme, hombre, mujer, masculino, femenino,
  feminino, 男, 女]

# Common given names and surnames, without accents, and without those that are mostly words or places.
# A language model wrote this list.
names: >-
  aaron abdul abigail adam ada adrian agnes agnieszka agus ahmad ahmed aisha akira alan albert alberto alejandro
  aleksandra alessandro alex alexander alexandra alexandre alexei ali alice alicia amanda amelia amina amir amit amy
  ana anders andre andrea andreas andrei andres andrew andrzej angela anil anita anja ann anna anne anthony antoine
  anton antonio arjun arthur ashley astrid ayse ayu barbara beatriz ben benjamin bernard beth betty birgit bjorn bob
  brandon brenda brian bruce bruno budi camila camille carl carla carlos carmen carol caroline catherine cecilia
  charles charlie chiara chloe chris christina christine christopher claire clara claude claudia connor cristina
  cynthia dana daniel daniela dave david deborah deepak denise dennis dewi diana diane diego dieter dimitri dmitri
  donald donna dorothy dylan eduardo edward elena eleni elif elisa elisabeth elizabeth ella ellen emil emilia emily
  emma emmanuel emre eric erik erin esther ethan eva ewa fatima fatma federico felipe felix fernanda fernando finn
  fiona francesca francesco francisco francois frank fred gabriel gabriela gary george gerhard giovanni giulia
  giuseppe gloria grace greg greta guillaume hana hanna hannah hans harry haruto hassan heather heidi helen helena
  helga henrik henry hiroshi hugo hussein ian ibrahim igor ines ingrid irene irina isaac isabel isabella isabelle
  ivan jack jacob jacques jakub james jane janet jason javier jean jeff jennifer jenny jens jessica jill jim joan
  joanna joao joe johan johanna johannes john jonas jonathan jorge jose josef joseph joshua juan judith judy julia
  julian julie julien jurgen justin karen karin karl katarzyna kate katharina katherine kathleen katie keith kelly
  ken kenji kenneth kevin khalid kimberly klaus krzysztof kwame kyle lars laura lauren lea leah leila lena leon
  leonardo liam linda lisa lorenzo louis louise luca lucas lucia lucy luis luisa lukas luke magdalena manuel manuela
  marc marco marcos marcus margaret maria mariam marie mario marko markus marta martha martin martina mary mateo
  matteo matthew matthias maya megan mehmet melissa mia michael michel michele michelle miguel mike mikhail mohamed
  mohammad mohammed monica monika muhammad mustafa nadia nancy naomi natalia natalie natasha nathalie nathan neha
  nicholas nick nicolas nicole nikolai nils nina noah nora olga oliver olivia olivier omar oscar pablo pamela paola
  paolo patricia patrick paul paula paulo pavel pawel pedro peter petra philip philippe pierre piotr pooja priya
  putri quentin rachel rafael rahul raj rajesh ravi rebecca ricardo richard rita robert roberto rodrigo roger ronald
  ruth ryan sabine sakura sally samantha samuel sandra sanjay sanne sara sarah scott sean sebastian sergei sergio
  sharon silvia simon simone siti sofia sophia sophie stefan stefano stephanie stephen steve steven sunil susan
  susanne sven svetlana sylvie takashi tatiana teresa theo thomas tim timothy tina tobias tom tomas tomasz tony
  ursula uwe valentina vanessa vera veronica victor vijay vincent vladimir walter wendy werner william wolfgang
  xavier yasmin youssef yuki yusuf yvonne zainab zeynep zoe abdullah adams allen almeida alves bailey baker bakker
  bauer becker bennett bianchi bui campbell carter carvalho castillo castro celik chan chang chen choi clark clarke
  cohen collins colombo cooper cox davies davis demir diallo diaz dubois dupont durand edwards esposito evans
  ferrari ferreira fischer fisher flores foster fournier garcia girard gomes graham gupta harris hoang hoffmann
  horvath howard huang hughes ito jones kang kato kaur kaya khan kim kobayashi koch kovacs kumar lambert laurent lee
  lefebvre leroy lewis lim liu mehta meier mendoza mensah meyer miller mitchell moore morales moreau moreno morgan
  morris mueller muller murphy nagy nakamura neumann nguyen novak nowak okafor oliveira ortiz parker patel pereira
  pham phillips ramos rao reddy reyes ribeiro ricci richter rivera roberts rodrigues rogers romano romero ross rossi
  ruiz russo sahin santos santoso sato schafer schmidt schmitz schneider schroder schulz shah sharma silva singh
  smit smith sousa souza stewart suzuki szabo takahashi tanaka taylor torres tran traore turner visser wagner walker
  wang watanabe weber wijaya williams wong wright wu xu yamada yamamoto yang yilmaz zhang zhao zhou zimmermann
  александр алексей андрей анна владимир дмитрий екатерина елена иван ирина мария михаил наталья ольга сергей
  татьяна محمد أحمد علي فاطمة عمر مريم خالد حسن 王 李 张 張 刘 劉 陈 陳 杨 楊 黄 黃 赵 趙 吴 吳 周 徐 孙 孫 朱 胡 郭 何 林 罗 郑 梁 谢 宋 佐藤 鈴木 高橋
  田中 伊藤 渡辺 山本 中村 小林 加藤 吉田 山田 김 이 박 최 정 강 조 윤 장 임
surname_forms: (mc|o')\w{3,}|\w{3,}(sson|[^aor]son|[^p]erson|[dnrlb]sen|[oe]va?|[sc]k[ia]|enko|escu|oglu|ovic|poulos|[ndlrpm]ez|[оеё]ва?|енко)
