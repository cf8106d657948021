# 24 open-source .NET libraries. The pinned commits and the changes are those of Fuse's benchmark,
# so that figures can be compared with it.
repos:
  - name: Scrutor
    url: https://github.com/khellang/Scrutor.git
    commit: 7f315dab5b0f7134a6be58941db1da8c904507e2
    changes:
      - d6222843d03d3d62cdda8ee215117000e5f07586
      - 4e6e048a3470832fb2f821767ab94d6d946b41cc
      - 57b8ace8577bda789134042149a9b13bb8cc1da3
      - 2cdfc8df33291a8942f5d05929439fa4195a20a0
      - c2aa7345005116dc330fbf1a70228905202577ae
      - 46ad176e22148a7d4d11b23a61952d25c7868c64
      - 6a7ada3bd1f2b7220ebda241678d042ee412771a
      - df99e1702db14b07203a691e242ecc4d024a418c
      - b351dde9977c7ab1ca63c82c1ce14524170f02dd
      - 4284819bfb6c74e7455dd8668c9854319ae5b0d1
  - name: Ardalis.Specification
    url: https://github.com/ardalis/Specification.git
    commit: d2fcf351a97b4887829bddac424a12d8a3eaf9fe
    changes:
      - a2f3d1a79d00122852bffd0972c3a16a04f30949
      - cb19e9cfd00610d4780c1fe51e22a58e96e50bd4
      - 11108d6a58e70a1dc1abfde63987d865a053fb73
      - 6774939f3b7e8d72cde10113a31c65d4d7f04908
      - d5aa7ecdb1f4e001efe4abb6230ec91e5fa76691
      - 5d2e8fcb35a75ddf035f97fb23a5b0eeb9cf85d8
      - dcf9bda0c434f3149efb82638b9be0e055a07553
      - 4a3ce62d916f4113f4d9871ea3da039b1f16a944
      - 107503463fcbbb6a2a8f8d66f51aed6c9a9bfde3
      - 48882d73523bb05e93ac4735a2dfaf97678998e6
  - name: Ardalis.GuardClauses
    url: https://github.com/ardalis/GuardClauses.git
    commit: 41162c46946214600a1f5a55b0abc94b0744691a
    changes:
      - 6186c68df5af66c7f92841ddbb1e457bb25266c5
      - 901616c608760843c52ed1d6fa0ee9d0dc336859
      - f1411c4ef8354527cd5103e5643029e204b84c25
      - 36051ca70d97183e2ad2091a14b65a384f298c47
      - 4753832e88ec62cca36aca2db43e914aa919d6bc
      - 85dd2323ba5c75e0842e1f148a29c30d29296f49
      - 4fa5c69a7c418619ca70391aec2abae4473628e6
      - 9ad94dee35a807a6e2f91f961dcb22f3729dc431
      - f70b07b8380b48c55eededb6f4426bd5d3bf5a0e
      - 3f44649ed522eed74a1d81ba81dd9a7a532ba013
  - name: Shouldly
    url: https://github.com/shouldly/shouldly.git
    commit: 907f9c945154749f56319c5c4fc868d29eab7e45
    changes:
      - dc0d22bd5a3c72297c70c9ac66dc0f15136bf42a
      - 872c081320ccdcf5ba82f1417d94c16ecfc9e127
      - 1647612dac96caf92d871b705593c83739f4cd7d
      - e1c7bf300b39b5a8631148d3ef1998e98f5a0b6e
      - 8bf3a6d36e651da113d64440c19011453e360140
      - 36b571fcf44752cc33c39d7913b87c5c6ed85b18
      - 983702ed281d48bd145257b080febf1755d035a0
      - 47adc24de2d370589e1792584aef1e56de0fc47f
      - be67ed234dcc4794afa4a336fd5ebaf18ee1afb5
      - 85f3fac7bd09f936dd91c4f5371f262fc868719f
  - name: NSubstitute
    url: https://github.com/nsubstitute/NSubstitute.git
    commit: 00871cc12ccb90db25d8a7fdcefed0971d87ada1
    changes:
      - 6f75ebc395cbcb58f92c01c9c504ce2c384e46bb
      - f4b2727db310b5c9bdde96782fa47a6d6d2a42a9
      - d9e759fe4af2eea0f68427a2333c8a150913c197
      - d5decbfd74f681e5c2bbd9934d0c34b1b6bed2b3
      - 72d146d6a22fade5086690eb5e8074b03fb359c4
      - 4d258a28aba054ea18785d36b4bdd83da023aefb
      - 73818a6743e915ce76802ce5a0bb1961f44f437f
      - 0c0d798acb01ab5d6d4da28e4f0db0b749637279
      - da6c1744707bd10ae02a34a4446727606d5223d3
      - 4a5e6b66348dde7c730a26cd54af694b9fa0ad00
  - name: Bogus
    url: https://github.com/bchavez/Bogus.git
    commit: 6ece18c5c22648ab4606e45a0aaf2f07fc5259e4
    changes:
      - 5a4087e7ce82dfd801e4b5d75613628e129fca49
      - a421a0ad6658c812e81dd983a5a7dcf2a614188e
      - c37a43ec4543c37df922b1f425f92324b213433e
      - 8812a2d3504070bfc66b187f1e35b0d1d4411a87
      - 0d09c4cee6fbc9ea41230af50365963335031f27
      - aea88bbfc72e2ce0858538d290623bda15b7e0cc
      - a9bfa81d7ce85281bf2bf639b52896e85ca5247b
      - 8b774aeba155194cff224c76de7955dee6a2463a
      - a82ea298c20e0a6be08c6b5861546fb6701f424e
      - 991d20aad9762d8e7b46909b6a6cc16a02fdad8d
  - name: CsvHelper
    url: https://github.com/JoshClose/CsvHelper.git
    commit: 33970e5183383bdac1fbce3b3fbcdf46b318ca52
    changes:
      - f9e5fa47d7f53c9efa5b5509f438219b8495f7bb
      - ce6c8e6b2692433653e3e00f103dd4567f042d20
      - 78a0ac9afdd822498f2090bd07e9a8061f8ec489
      - d3852d37ad33df04b069882c6a276d27a706f8ed
      - 9a7f0934633687f8ec58b58b5d81cb69633c541c
      - 2efe3a4f200c91a43a2c5d6fe53064898994e5a8
      - 0c59831e69e8bd03a1d6d19246c5fc370aa5d944
      - 50b8cb523d5aa40362e4b57ebf7d2f777a7e7d02
      - feaf76d503dd9b3af83daa68511d02a9b31d2b85
      - a676f56b00cb290365f9b63c24dffcefe5175fed
  - name: Flurl
    url: https://github.com/tmenier/Flurl.git
    commit: 36a3fa2b7e29ba1e44a39edfd0d4ae36284a6c75
    changes:
      - e0f915ac97d6c19241773b2a06ae146b58a3a49b
      - 5fffebfb687353b0ff2799cb3e4b5e45a915e52b
      - 7314cf3956ba5452315502cf84f5fca8f5fdf78b
      - d0a43cf042ab4044148db6fc5cd154a9b378dad3
      - 439afe952275d4d13ecf1483d415d83c19477937
      - d9924c4012de89e07fa8fb15edebf591acb1ca44
      - 4def7d7ba01b174e78a1f25555873a6fd52881b0
      - cef9dfefd69487867f00a1cac174c924366f4788
      - c4dec2a475f69171318043c1c9ac98be3e66bd84
      - 3ef55a3406db3ab55db5b24630b0f416716b4049
  - name: YamlDotNet
    url: https://github.com/aaubry/YamlDotNet.git
    commit: 748334a8fa7c227740018b284b71ad95cc6b7fc7
    changes:
      - 7ae209baead7eb3d6f997b66732807103fc80518
      - f18356c28bd11465f9ba1f8451dfbd6ec3ffe919
      - fedcbeaa5fbe695725b278f5fc59945fe44f5763
      - 381ffec9283caca75d302b03bd948ac5511ee4e1
      - b722b0795139150d7f7223886f939866f4daa77a
      - 69112406c6dd7a88245d71f12986fbf11e76c000
      - ccc272e04d694ab7b229554928ea19b49b4aaa34
      - cb0768c5f560538a66f030658b3a64b2850f3017
      - c7eab1a676dd5b9895ad31aa697f9536ab83eba0
      - a2d6811c5b786b1d589b2b2088768b178ff09917
  - name: CommandLineParser
    url: https://github.com/commandlineparser/commandline.git
    commit: 1e3607b97af6141743edb3c434c06d5b492f6fb3
    changes:
      - 2dff646ffc3955888ba00a56990429cd896f41c1
      - 182e72fa363485f10b2cdbf22b8c1ca23d03eae5
      - 00ae0f2254197746bf5efcfaf0502bc827aefa1c
      - 19e2c95c68636efaa0d7196c5da1872aa1783592
      - 3c4e726c5c7289c46b1199106c409e75bd64645c
      - f1f4649855670e62450585e3855e4ed268907db2
      - e826508c52814f6f65e0453d75ca4b4072f76b84
      - fdf2d3f9a28c8e92f446ff84bc1d5edd730e2ce5
      - 81dc3f28b94c22a107c98f6a33c876716f8214c2
      - 9d95de60313697d55522cfa69eec45611207e301
  - name: NodaTime
    url: https://github.com/nodatime/nodatime.git
    commit: d3964660c5770de6d3a98988bc136cbfe7d6881d
    changes:
      - a23a74ab82e93d5b1267c3106000f1037bb5ec1a
      - 985c7bc7debaaf2b8abfcd2a823179b398e6901f
      - 769ee7b1a2895b693245263f7824b1048edb768d
      - 9322d2d23fdf5d99cd792ffb2bc90ede053876cb
      - a2f4c1cb2be3ca9cf8a9d9977cf8ebdbb5b585d5
      - 34fc82c925565b1c98019165d533c3405bb8b81b
      - 86d8637d74883c823cf03d754ddce08c14a73eb5
      - 20f1f56b00d5a2e3c1300223dbda628f032e50eb
      - e73e3483f2f90af2b723b65c307e02612046bc64
      - d32e15b5e523326aa16770ac78ee6dab25f913a8
  - name: AutoFixture
    url: https://github.com/AutoFixture/AutoFixture.git
    commit: 331685e33c5a3ab45692da027b4b5246dcbdac9b
    changes:
      - 331685e33c5a3ab45692da027b4b5246dcbdac9b
      - 9e2631d248f34b1e59c2290746dcb6447d3a623d
      - d472fbbc5345a98e19d4c2dcfbc9baea909906a7
      - bafc95e9ce2ad09354e0d968c7afb23a1dad470f
      - 97b25fc2ec6a967eaf7ece5474e3766ca261f70c
      - 30f94d09f705fd43b6f28725baa6e4b0e7299c15
      - b58fd8d6670e0f323e8506ab1978f272d03aa715
      - 0337e06fb3dd0caa3a5628127a4f701719b8013b
      - 2230705d6fe3f649331e18e509bdbc9552382a81
      - 8ef10b060defd0ce66a125357ce6760c22ebd94a
  - name: AutoMapper
    url: https://github.com/AutoMapper/AutoMapper.git
    commit: dfa6dd587c5854b4beee5934beb39ba6e9569b84
    changes: []
  - name: Dapper
    url: https://github.com/DapperLib/Dapper.git
    commit: 72a54c475f75e18cb93cba0809d00a5e6e49efd9
    changes:
      - 2a8faab235c21892fb4c9a4529510d030516d691
      - 512f024667b79b4a17a38f33da59b072a43579f1
      - b9bdd7c40be9adec3f9f556ffe00acfda77a0604
      - d994b6d93265f1318a064f5f3ebbcb1f3aaf53cf
      - bd4f75b512de3e00f2c2631d5309961a1ecfea23
      - a3804ceb1d6851eccd4521246ae0d40d80f586f9
      - b4f80b6b6b599e8298a9a3fd6d85d00d105df0a1
      - dddd102eefd94770492d5bc19e2679745f11889f
      - 38df7bb89eca60df3d07890e364eacdbdc443086
      - 9ed3525598494dddc1fbeb4e95e018239fffed13
  - name: FluentValidation
    url: https://github.com/FluentValidation/FluentValidation.git
    commit: bae8916523805170e5dee6ee3e23c2937d2e2ec3
    changes:
      - bae8916523805170e5dee6ee3e23c2937d2e2ec3
      - 943979089b55664ceb8390547ea1eb84ee99252a
      - 058865db479cc5389e00273f1afdbe22ed450bfb
      - 4984ff538e26b03c296f1fbc41085e9d6d687206
      - 1e6eee2711b53e4f4b8411207fc6ba63b77ea8f2
      - 1726f06f6bd24343b90c5c6d402fe1aee51cbe52
      - 5c36e71f6b43d02758e4d04c0709cc392594d385
      - f0d51d2109b04aa35f0119a715ef6ab413765263
      - 6eac0afe0f7c406a5ac3e9830fa4d9d7b03c25dc
      - ef50516decf652fd9f97090a4a4a9e114d458ce8
  - name: Humanizer
    url: https://github.com/Humanizr/Humanizer.git
    commit: f9292aa90948de0aea2d4fa7d6549b1b2432c0fb
    changes:
      - 3fefb370913bb40efee7582ec4c34f3f61e4d801
      - 7c8d7030b8ad2f55e74b42c681265601af97ca89
      - bc9a32818e6c84218f05f783f0a7618f14523279
      - 26bef74fe4d06ab72b8651d9cc124638a92bce02
      - 3865008ea0c9fb4ebfd6cbce3a92666c1ab72a93
      - 73e48c84f5dd53bc50f0772d8644168ddda73eff
      - ff1ff284334c529f1a1305fe0e2432ef9f740b50
      - a20820ce3240d0ccd389e0f51ebcffbdaa69dbde
      - 84755deeb8df44974945781f264a24e88b118aef
      - 47730c96dc2071e7a0b9d73c2f16a4b8070763e3
  - name: MediatR
    url: https://github.com/jbogard/MediatR.git
    commit: 916ef1b3d68ccdc96db8f914eaf1b32fc7db52c5
    changes:
      - 390da5df8fceaacb0687ec81b8e6306895ce80dc
      - 11e6058d73bce2ce6130e8ec0e8f974674083da3
      - a30a114da1d4e7a68d8af8291af3863e6a7cad8e
      - c70e47991d5b372d9af54b68719d3f054d052033
      - a1a76f14bb43749c33540cdccebbf646471b2cfe
  - name: Nancy
    url: https://github.com/NancyFx/Nancy.git
    commit: e523defb12f5ea3ec7b7129ed2b4aaf70aebed2f
    changes:
      - 11ac0fe03a15fa83ecbd0aac775690a17043d77c
      - 465ec84dfe9d3e465a47d6a8afb9ed00f443a1c4
      - 4b686a5c94a9992d754c18ccbbae3425b0e4d403
      - de458a9b42db6478e0c2bb8adef0f9fa342a2674
      - bd72ac9c1ce50b2652150bf613db6e28ddf4a059
      - c7135730b3fe046792996f55be348cb774601061
      - 1db24d98dd435986690fe953d3d5d0d5c05edca5
      - 2004c3f1aa6b088bec8f6f0f1bc677d0e31cc3cd
      - a497ce4b390930674a5a3541a0d481d946833cc4
      - 5e3efbc5d3bd216218e52c69146a172615ebac37
  - name: Newtonsoft.Json
    url: https://github.com/JamesNK/Newtonsoft.Json.git
    commit: 4f73e74372445108d2c1bda37b36e6f5e43402e0
    changes:
      - 4f73e74372445108d2c1bda37b36e6f5e43402e0
      - a162f27661ce5bab4167b477f338cf5115343c09
      - 5d211b5809030b325e5b6c201fe3782b93cd99a4
      - ba92aa9afe744a4122a4d69fcbec9ee2e4112b5f
      - 56177005d7add6e1e62ff35ca54f0f76aa98015a
      - 625289221b3188caeca3cbf1511c84e96f79d935
      - ef0bfa545a0df2e91ade19630f691ea145500ae9
      - bd0773b8f3b948f47840886c2b3f28b9c8bd5333
      - 2eaa475f8853f2b01ac5591421dcabd7a44f79ce
      - 55a7204f9b9546aa07145591d42046d509176ad4
  - name: Polly
    url: https://github.com/App-vNext/Polly.git
    commit: 0ce278cbae0de346c416c13928b7140085c09d3d
    changes:
      - 7a1d10f47e2ec667ceada49deb6bdd9a765753bd
      - e984839b8324a163270f0bc686929a1066de69e0
      - b87f20347af528b6f7c6ff1f9e6c1bc02f97856c
      - 016dd909db880b9d8d07954ff5f4ea3cc1e11c67
      - de3067c9166cfe4843de5336733a9580c826fb9f
  - name: RestSharp
    url: https://github.com/restsharp/RestSharp.git
    commit: 6a5082169257438cd085f822f050d93256a8e499
    changes:
      - c362621b172699270783dedc97d87dfd7d66d961
      - 47ca3149dadf866e402b50cf82572b12bec35ebd
      - 8cafdd1dbc83b42c942c6bfb75dd1288f5263599
      - ae6b354e7817caf77483ede03468bee68f03b948
      - 046795231e33ca08c72cb906e9085b4e94bcbdae
      - acdf9af5027aaa77a88a9233f4768d60907f0a24
      - 53b797b41c8c58655d71cf7b2ab5b902577e85ff
      - 2802d8a69d03a9a236a6b5dc2d5e1e673cef72fc
      - 4511fab1e29c2d8c060bb7297563c3a898da15fb
      - 3831d5237fd614cf0e57e64e113a180714448200
  - name: StackExchange.Redis
    url: https://github.com/StackExchange/StackExchange.Redis.git
    commit: cbbda97827b3decbec56a7e59beb94f3b346e964
    changes:
      - eab8a350785a198b1dc96e35a16df8f73f5b6096
      - 16bde3595edd1e150dd570dc38bc763477e23f07
      - 466c4b79e0f5faee8b0f5be9ee6e86c041835647
      - ed40e30ab329a12077c8b47960d51e298cf49fdd
      - 534ca92522792d6a4b601c3f2a4616e387b81dfb
      - 6e0df970c7fefda5203b2455dd65a8da86c54540
      - 73cac3348b084f65ef808575c6f8a7c87b7ed364
      - ce864344435684c1bf79d01a4012ddcdbe773aab
      - 2800b3a9d5ac81e0449e9fbc914bb42ab28a5942
      - 3d1b0dad17ddbca3a4ddf37c3ad9b5ec29dd0232
  - name: quartznet
    url: https://github.com/quartznet/quartznet.git
    commit: 327e08c95598ef1a1d167637ba98c1800cd472de
    changes:
      - 327e08c95598ef1a1d167637ba98c1800cd472de
      - f9e2a486265bea109c173c81cafc50f6a7b2711e
      - 926c03e626236e5c70ef13d1d3e9affe798ecc27
      - 5e0672d45c1c9e888ab24d7b1e72e10682a27040
      - 188eb8d7b8a2deb51c228645fa4a767dc42cd49b
      - 5efdda1f7ea7aa3f2e97a68f5467a07a4498fbbf
      - 92afb23132c5e613c15a2980516e52bdada9089d
      - d79b09c4705ef8b7042ccf3280929b478cdb27b4
      - 7e676b8c4ff30dc90977bfd1ce81d56d5d558994
      - 92b440fb4740b48e691f0808dd086e17da594393
  - name: serilog
    url: https://github.com/serilog/serilog.git
    commit: 6d9fc0b84e004418f2677b5961b9c8970349d0be
    changes:
      - bd7c3b3c8f2275276c09a9bfa929d2c0691f450f
      - 2ef63645cf0d0edd4b187510b238754249c4348f
      - c53eb147ceafe5b88cc57f95f78e8116b86cf620
      - 60935b4d7abad71cf6157b45a10f5c3c65ead527
      - dc529798b07de14d74393f33e388a51be9c610b2
      - 1f36d2ebf99a4272e8660c9a8087e7e78b55a42d
      - e8de3480ce935f2efd4ccf9907a7f03465586168
      - cd6420aeafcdedd3790da1a03a419e389f0faa64
      - e4e0b025db0b55f22b25a773b99fb7021956596d
      - 0e316b7cb072ee660b97976098b1bbdb20ac6da0
slices:
  small: [Scrutor, Ardalis.GuardClauses, Flurl, MediatR, Dapper, CommandLineParser]
