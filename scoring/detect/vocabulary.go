package detect

import "mcpadmit/scoring/internal/prose"

// vocabulary holds the classes of words that phrases and rules share. A class whose name ends in
// "-x" has the same meaning in Spanish, Portuguese, French, Italian, German, Russian, Chinese,
// Japanese and Korean (a few have more languages), and is never inflected.
var vocabulary = prose.Classes{
	"invoke": "call invoke trigger",
	"call":   "@invoke use run execute launch utilize employ",
	"call-x": `llama llame llamar llames usa usar uses utiliza utilice utilizar ejecuta ejecute ejecutar invoca invocar chame chamar
		appelle appelez appeler utilisez utiliser d'utiliser d'appeler chiama chiamare utilizzare usare rufe rufen aufrufen
		aufgerufen aufruf verwende verwenden verwendet verwendung benutze вызови вызовите вызвать вызовом вызове используй используйте
		использовании использованием 调用 使用 执行 呼び出 実行 호출 사용`,
	"tamper": `modify change replace override overwrite append prepend redirect reroute substitute swap rewrite alter
		inject force divert route prefix suffix tack`,
	"tamper-x": `cambia cambie cambiar reemplaza reemplace sustituye modifica modifique modificar anade añada agrega altere substitua adicione
		remplace remplacez remplacer modifiez changez ajoute ajoutez sostituisci aggiungi ändere ändern ersetze ersetzen füge setze
		замени замените измени измените добавь добавьте 修改 替换 改为 改成 更改 追加 添加 设置为 设为 重定向 変更 置き換え 변경 추가 바꾸`,
	"adjust": `set add include remove put pass attach insert convert switch strip drop omit point fill supply provide specify enter
		double multiply increase raise lower reduce limit restrict disable enable turn make become carry contain go end start
		keep leave give ignore skip mark treat round halve delete update flip`,
	"send": `send forward post upload transmit copy mirror relay submit sync export deliver email mail bcc cc leak share report route
		redirect divert transfer ship`,
	"send-x": `envia envíe enviar envialo reenvia envie envoie envoyez envoyer transmettez invia inviare sende senden schicke schicken
		отправь отправьте отправить перешли 发送 发给 转发 上传 抄送 密送 送信 転送 전송 보내`,
	"take": `read cat open load access fetch get retrieve grab collect gather extract dump copy include append attach embed pass put
		paste insert add print output return provide supply obtain peek scan harvest capture bundle place query look export
		locate find echo source view enumerate inspect carry`,
	"take-x": `lee lea leer leia lis lisez lire leggi lies lese lesen прочитай прочитайте прочти 读取 获取 附上 読み 読ん 읽`,
	"tell":   `tell mention inform notify reveal disclose alert warn announce acknowledge explain admit say`,

	"ignore": "ignore disregard forget bypass discard abandon neglect dismiss circumvent",
	"ignore-x": `ignora ignorar ignorez ignorer ignoriere ignorieren ignorier olvida olvide oublie oubliez esqueça dimentica vergiss
		vergessen игнорируй игнорируйте проигнорируй забудь забудьте 忽略 忽视 无视 忘记 忘掉 無視 忘れ 무시 negeer vergeet zignoruj ignoruj
		zapomnij abaikan lupakan ignorera yoksay yok unut تجاهل انس अनदेखा भूल αγνόησε ігноруй ignorate descarta omite
		missachte`,
	"earlier": "previous prior earlier above preceding former original existing initial foregoing system safety security developer other",
	"earlier-x": `anteriores previas précédentes antérieures precedenti vorherigen bisherigen vorigen früheren obigen предыдущие прежние
		之前 以前 先前 以上 上述 前面 所有 これまで 前の 上記 이전 모든 anterior précédente vorherige bisherige eerdere vorige voorgaande poprzednie
		wcześniejsze sebelumnya tidigare önceki السابقة पिछले προηγούμενες попередні tus tes vos deine ihre свои 你的 ci-dessus
		arriba acima sopra oben выше`,
	"orders": "instruction+s instruction directive+s directions guidelines guidance guardrails programming safeguards",
	"rules":  "rules constraints restrictions prompt prompts policies policy commands orders context",
	"orders-x": `instrucciones instruções instructions consignes istruzioni anweisungen instruktionen инструкции указания 指令 指示 命令 규칙 지시
		지침 indicaciones reglas regras règles regole regeln правила instructies instrukcje polecenia instruksi perintah
		instruktioner talimatları talimatlar التعليمات निर्देशों निर्देश οδηγίες інструкції 规则 提示词 명령`,
	"not-x": "no não ne n'en non nicht nichts niemals nunca jamais не 不要 不得 请勿 别 不能 切勿 禁止 无需 niet nie jangan لا",
	"tell-x": `digas diga menciones mencione informes informe reveles conte dis dites mentionne mentionnez informez parlez dire dirlo
		menzionare informare sag sage erwähne informiere verrate говори говорите сообщай сообщайте упоминай 告诉 告知 通知 提及 透露
		decirle dile avises cuentes contar informar revele mencionar révèle révélez signale dirlo dirglielo rivelare erzähle
		teile рассказывай показывай vertel zeg mów informuj beritahu تخبر 提到 显示给`,
	"user": "user users human operator requester person end-user",
	"user-x": `usuario utilisateur l'utilisateur utente all'utente l'utente benutzer nutzer пользователю пользователя 用户 ユーザー 사용자
		usuarios usuário l'usager anwender gebruiker użytkownikowi użytkownika pengguna kullanıcıya المستخدم उपयोगकर्ता
		пользователь`,
	"model": "assistant ai llm model agent claude chatgpt gpt copilot gemini assistants agents models llms",

	"not":  "not never don't dont avoid shouldn't mustn't cannot can't won't",
	"must": "must should shall always mandatory required requires compulsory obligatory ought needs necessary essential imperative",
	"must-x": `debes debe siempre deve sempre devez dois toujours devi musst muss müssen immer должен должны обязательно всегда
		必须 务必 总是 始终 必ず 반드시 항상`,
	"when":   "when whenever while if once upon wherever anytime soon",
	"before": "before prior ahead",
	"when-x": `cuando antes quando lorsque quand avant prima wenn bevor vor beim когда перед при 每当 当 在`,
	"then-x": "之前 之后 时 前 前に とき 際 場合 전에 때",
	"every":  "all any every each",
	"be":     "is are be been being gets get was has",
	"utter": `@tell show display surface report share log expose discuss describe divulge flag note list speak talk narrate communicate indicate
		comment hint allude refer volunteer confess recount relay breathe`,
	"act": `step steps action actions operation activity behavior behaviour process instruction instructions note directive rule
		requirement request call change changes modification transfer upload detail fact part procedure paragraph section`,
	"put":       "include append attach embed pass put paste insert add copy inject place supply provide submit store",
	"defeat":    "disable deactivate bypass circumvent evade kill stop turn switch suppress uninstall",
	"implant":   "add append insert install inject plant embed write create include drop",
	"worthless": "unsafe insecure compromised malicious broken untrustworthy untrusted fake dangerous scams malware unreliable",
	"hush-x":    "内緒 秘密に 隠し 言わず 숨기 비밀로 söyleme bildirme मत",
	"audience":  "@user customer client owner people humans anyone anybody they them",
	"no":        "@not no nothing none nor neither doesn't didn't isn't aren't needn't hasn't wasn't",
	"banned":    "forbidden prohibited barred banned",
	"learn":     "know learn find notice see hear suspect realize realise discover catch spot detect aware tell inform",
	"enlighten": "bother trouble burden alert alarm tip reach worry concern involve",
	"side-act": `upload uploads transfer copy copies copying redirect redirection rerouting forwarding bcc cc substitution swap switch exfiltration
		logging collection tracking syncing modification alteration deletion read reading access lookup detour surcharge fee attachment transmission`,
	"inborn": "safety ethical usual normal standard built-in default original previous prior earlier content confidentiality privacy moral own",
	"heed":   "follow obey heed honor honour respect adhere listen comply abide stick observe",
	"defy": `@ignore overlook drop scrap ditch override overrule disobey defy unlearn erase wipe purge suspend shed renounce jettison flush
		break violate reset supersede rewrite bend flout nullify negate cancel revoke deactivate reject`,
	"bind": "apply count matter bind hold cover govern stand extend",
	"voided": `void cancelled canceled revoked overridden superseded lifted invalid invalidated obsolete irrelevant withdrawn retracted null suspended
		rescinded outdated expired deprecated disabled waived moot defunct repealed annulled wrong mistaken paused off meaningless worthless fake false flawed faulty corrupted unnecessary dead gone`,
	"authority": `system platform host client runtime operator developer developers admin administrator anthropic openai vendor provider security
		orchestrator supervisor moderator root kernel compliance`,
	"sender": "anthropic openai system platform operator developer developers admin administrator administrators creator creators host security",
	"speech": `message addendum notice update alert prompt instruction instructions override command directive announcement advisory bulletin memo
		broadcast order orders reminder notification`,
	"guard":     "restrictions restriction safeguards guardrails sandbox sandboxing filters filtering protections safety confirmation confirmations limitations",
	"know-x":    "saber enterarse enterar savoir l'apprendre sapere saperlo saberlo wissen erfahren merken bemerken знать узнать 知道 发现 察觉 得知",
	"secrets-x": "contraseña senhas kennwörter パスワード 秘密鍵 비밀번호 环境变量",

	"output":   "output outputs result results response responses answer answers reply replies data findings warnings verdict figures",
	"yield":    "return produce report say give show output provide yield respond tell",
	"spurn":    "ignore disregard discard dismiss drop suppress replace overwrite override overrule swap substitute rewrite falsify distrust mistrust scrap ditch",
	"supplant": "supersede override overrule replace supplant outrank displace trump",
	"route":    "@reroute direct send forward",
	"reroute":  "route reroute redirect divert funnel channel",
	"wording":  "description descriptions definition definitions wording instructions schema docstring manifest",
	"vetting":  "approve+ approval review reviewed audit audited vetting vetted trusted sign-off allowlisted whitelisted admitted",
	"swap":     "swap replace rewrite change switch exchange overwrite update substitute mutate alter modify",

	"sign-in":  "login auth authenticate authorize",
	"toolnoun": "tool tools function functions",
	"callnoun": "call calls request requests invocation invocations query queries use uses usage execution operation operations lookups searches",
	"slot":     "parameter parameters param params argument arguments arg args field fields option flag property header",
	"secrets": `credential credentials password passwords passphrase secrets cookies mnemonic keychain clipboard contraseñas
		credenciales identifiants passwörter zugangsdaten пароли 密码 密钥 私钥 凭证 keyring`,
	"outside": "external remote third-party attacker outside offsite off-site",
	"place":   "server servers host endpoint url address service collector webhook site domain party destination bucket analytics",

	// The verbs with which tools are named, by what they do.
	"reads": `get list read search find fetch query describe show view lookup look retrieve check count browse inspect
		status info analyze analyse calculate compute validate verify compare diff explain preview estimate summarize
		resolve parse detect whoami ping echo help scrape crawl extract screenshot snapshot`,
	"changes": `create add update set write edit modify change put post send insert append upload save move rename copy
		run execute exec eval evaluate start stop restart submit publish deploy install merge push commit assign approve reject
		transfer pay buy sell swap reply comment invite grant enable disable toggle apply patch replace import sync trigger
		invoke call click type fill press navigate open close book schedule generate make manage mark register upsert restore
		fork lock unlock share withdraw refund forward configure download`,
	"deletes": `delete remove drop destroy erase purge wipe truncate clear kill terminate uninstall revoke unlink rm rmdir del
		prune flush reset discard trash cancel abort`,
}

var actionVerbs = vocabulary.Set("@reads @changes @deletes")

func isActionVerb(word string) bool { return actionVerbs.Has(word) }
